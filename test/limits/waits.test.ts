// The limits on how long devstation waits for another process or a server, crossed with a fast clock.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, utimesSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { tryLock } from '../../src/host/lock.ts';
import { createLocalProject, isRunning } from '../local/support.mjs';
import { standInForZentty } from '../panes/zentty.mjs';
import { resultsOf } from '../support/calls.mjs';
import { sendJson, startSite } from '../web/support.mjs';
import { CRASH, capped, cappedProject, FULL, many } from './capped.mjs';

const slow = test.runIf(FULL);
const MCP = '../home/.devstation/mcp.json';
const remote = (url) => JSON.stringify({ mcpServers: { remote: { url } } });

/** A loopback port whose owner accepts nothing and whose backlog is full, so that connecting to it never ends. */
async function fullPort() {
  const script = `const server = net.createServer().listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
    fs.writeSync(1, String(server.address().port));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
    process.exit();
  });`;
  const child = spawn(process.execPath, ['-e', script], { env: {} });
  const port = Number(await once(child.stdout, 'data'));
  const queued = many(2, () => connect(port, '127.0.0.1').on('error', () => {}));
  onTestFinished(() => void child.kill('SIGKILL'));
  await Promise.all(queued.map((socket) => once(socket, 'connect')));
  return port;
}

/** Each readies the project and gives the command that has to wait. */
const WAITS = {
  async 'a lock'(project) {
    project.write('../home/.devstation/config.json', '{}');
    onTestFinished(tryLock(`${project.home}/.devstation`).release);
    return ['config', 'set', 'maxSteps', '9'];
  },
  async 'a connection'(project) {
    project.write(MCP, remote(`http://127.0.0.1:${await fullPort()}`));
    return ['mcp', 'remote'];
  },
  // The proxy is what takes no connection, so the name is never looked up.
  async 'a connection to a proxy'(project) {
    project.env.HTTP_PROXY = `http://127.0.0.1:${await fullPort()}`;
    project.write(MCP, remote('http://site.test'));
    return ['mcp', 'remote'];
  },
  async 'a tunnel through a proxy'(project) {
    project.env.HTTPS_PROXY = `http://127.0.0.1:${await fullPort()}`;
    project.write(MCP, remote('https://site.test'));
    return ['mcp', 'remote'];
  },
  async 'a list of models'(project) {
    project.env.DEVSTATION_BASE_URL = (await startSite((_request, response) => response.write('{"data":['))).url;
    return ['models', 'openai-compatible'];
  },
  async 'a login to an MCP server'(project) {
    const site = await startSite(({ url }, response) => {
      if (url === '/register') return sendJson(response, { client_id: 'client', redirect_uris: [] }, 201);
      if (!url.includes('oauth-authorization-server')) return response.writeHead(url === '/' ? 401 : 404).end();
      sendJson(response, {
        issuer: site.url,
        authorization_endpoint: `${site.url}/authorize`,
        token_endpoint: `${site.url}/token`,
        registration_endpoint: `${site.url}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    });
    project.write(MCP, remote(site.url));
    return ['mcp', 'login', 'remote'];
  },
  async "the sandbox's start"(project) {
    project.write('../bin/bwrap', '#!/bin/sh\nexec sleep 30');
    chmodSync(project.path('../bin/bwrap'), 0o755);
    project.env.PATH = `${project.path('../bin')}:${project.env.PATH}`;
    project.server.load([{ shell: 'true' }]);
    return ['run', 'Go', '--output', 'human'];
  },
  async Zentty(project) {
    standInForZentty(project, 'exec sleep 30');
    return ['pane', 'list'];
  },
};

slow.each([
  ['a lock', 30, /still using .* after 30 s/],
  ['a connection', 15, /no connection within 15 s/],
  ['a connection to a proxy', 15, /no connection within 15 s.*proxy/],
  ['a tunnel through a proxy', 15, /no connection within 15 s.*proxy/],
  ['a list of models', 10, /no list of models within 10 s/],
  ['a login to an MCP server', 300, /authorize\?.*no answer in 5 minutes/s],
  ["the sandbox's start", 10, /no answer within 10 s/],
  ['Zentty', 10, /did not answer within 10 s/],
])('%s is given up after %i s', { timeout: 20_000 }, async (what, seconds, message) => {
  const project = await cappedProject({}, { speed: seconds / 2 });
  const { stdout, stderr } = await project.cli(await WAITS[what](project));
  expect(stdout + stderr).toMatch(message);
  expect(stdout + stderr).not.toMatch(CRASH);
});

slow('a run that waits for a tunnel ends at Ctrl-C', { timeout: 12_000 }, async () => {
  const proxy = createServer();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, DEVSTATION_BASE_URL: 'https://models.test' };
  const { child, done } = (await cappedProject({}, { env })).start(['run', 'Go']);
  await once(proxy, 'connection');
  child.kill('SIGINT');
  expect((await done).json.outcome).toBe('interrupted');
});

slow('the embedded engine ends after 30 idle minutes, and the next request starts it', async () => {
  const project = await createLocalProject({ steps: [{ text: 'First.' }, { text: 'Second.' }, { text: 'Third.' }] });
  await project.cli(['run', 'Install the engine']);
  const { child, output, done } = project.start([], { input: null, env: capped(600) });
  child.stdin.write('One\n');
  await expect.poll(() => output.stdout).toContain('Second.');
  const engineRuns = () => isRunning(project.loads()[1].pid);
  expect(engineRuns()).toBe(true);
  await expect.poll(engineRuns).toBe(false);
  child.stdin.end('Two\n');
  expect([(await done).stdout, project.loads().length]).toEqual([expect.stringContaining('Third.'), 3]);
});

slow('a sandbox cache is kept for 14 unused days', async () => {
  const cache = (days) => `../home/.devstation/sandbox/unused-${days}`;
  const project = await cappedProject({ [`${cache(13)}/a`]: '', [`${cache(15)}/a`]: '' });
  for (const days of [13, 15]) utimesSync(project.path(cache(days)), 0, Date.now() / 1000 - days * 86_400);
  await resultsOf(project, [{ shell: 'true' }]);
  expect([13, 15].map((days) => existsSync(project.path(cache(days))))).toEqual([true, false]);
});
