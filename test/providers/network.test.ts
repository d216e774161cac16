import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../support/model-server.mjs';
import { scratchFolder } from '../support/project.mjs';
import { DONE, PROVIDERS, projectOn, read } from './support.mjs';

async function startProxy() {
  const seen = [];
  const proxy = createServer((req, res) => {
    seen.push(req.url);
    const forward = request(req.url, { method: req.method, headers: req.headers }, (answer) =>
      answer.pipe(res.writeHead(answer.statusCode, answer.headers)),
    );
    req.pipe(forward);
  }).on('connect', (req, socket) => {
    seen.push(req.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(req.url.split(':')[1]), '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { url: `http://127.0.0.1:${proxy.address().port}`, seen };
}

async function startTlsServer() {
  const cwd = scratchFolder();
  const args =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
  const tls = { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
  const server = await startModelServer([read('a.txt'), DONE], { tls });
  onTestFinished(server.close);
  return { server, certificate: join(cwd, 'cert') };
}

test.each(PROVIDERS)('%s tunnels through HTTPS_PROXY once, trusting NODE_EXTRA_CA_CERTS', async (provider) => {
  const [proxy, { server, certificate }] = await Promise.all([startProxy(), startTlsServer()]);
  const env = { DEVSTATION_BASE_URL: server.url, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate };
  const run = await (await projectOn(provider, { env })).cli(['run', 'Go']);
  expect(run.json).toMatchObject({ answer: 'Done.', steps: 2 });
  expect(proxy.seen).toEqual([new URL(server.url).host]);
});

test('the list of models, an MCP server and a search take the proxy and the certificate too', async () => {
  const [proxy, { server, certificate }] = await Promise.all([startProxy(), startTlsServer()]);
  const env = { DEVSTATION_BASE_URL: server.url, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate };
  const project = await projectOn('openai-compatible', { env, settings: { searchUrl: `${server.url}/search` } });
  server.load([{ tool: 'web', args: { query: 'words' } }, DONE]);
  await project.cli(['run', 'Go']);
  project.write(
    `${project.home}/.devstation/mcp.json`,
    JSON.stringify({ servers: { a: { url: `${server.url}/mcp` } } }),
  );
  await Promise.all([project.cli(['models']), project.cli(['mcp'])]);
  expect(server.other.map(({ path }) => path).sort()).toEqual(['/mcp', '/search', '/v1/models']);
  expect(proxy.seen).toEqual(Array(3).fill(new URL(server.url).host));
});

test('an unknown certificate stops the run with the fix', async () => {
  const { server } = await startTlsServer();
  const run = await (await projectOn('openai', { env: { DEVSTATION_BASE_URL: server.url } })).cli(['run', 'Go']);
  expect(run.stdout + run.stderr).toContain('NODE_EXTRA_CA_CERTS');
  expect(server.requests).toEqual([]);
});

test.each([
  ['', 1],
  ['127.0.0.1', 0],
])('HTTP_PROXY with NO_PROXY=%s carries %i requests', async (NO_PROXY, count) => {
  const proxy = await startProxy();
  const project = await projectOn('openai-compatible', { env: { HTTP_PROXY: proxy.url, NO_PROXY } });
  expect((await project.run([DONE])).code).toBe(0);
  expect(proxy.seen).toHaveLength(count);
});

test.each([...PROVIDERS, 'ollama'])('%s says at once that the server is down', async (provider) => {
  const project = await projectOn(provider);
  await project.server.close();
  const run = await project.cli(['run', 'Go']);
  expect(run.stdout + run.stderr).toMatch(/Cannot reach .* refused\. Start/);
  expect(project.events().map(({ type }) => type)).not.toContain('request.retry');
});

test('a redirect is reported and not followed', async () => {
  const project = await projectOn('openai');
  const run = await project.run([{ status: 307, headers: { location: `${project.server.url}/elsewhere` } }]);
  expect(run.stdout + run.stderr).toContain('moved to');
  expect(project.server.other).toEqual([]);
});
