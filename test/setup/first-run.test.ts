import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { BIN } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { KEY, listing, newcomer, OK } from './support.mjs';

const OFFLINE = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
const QUESTION = 'Where should the model come from?';

/** The first run probes the usual ports, so it only ever runs where they are the test's own. */
function onIsland(project, servers, args = []) {
  const island = fileURLToPath(new URL('island.mjs', import.meta.url));
  const command = [process.execPath, island, JSON.stringify(servers), BIN, ...args];
  return openTerminal(project, [...OFFLINE, ...command], { program: 'bwrap' });
}

test.each([[[]], [['run', 'hello']]])('without a terminal, %j exits 2 and names the ways', async (args) => {
  const { code, stderr } = await (await newcomer()).cli(args, { input: 'hello\n' });
  expect(code).toBe(2);
  expect(stderr).toMatch(/ANTHROPIC_API_KEY.*Ollama.*LM Studio.*llama\.cpp.*embedded model/);
});

test('an exported key goes straight to the prompt, and to the gateway exported beside it', async () => {
  const project = await newcomer({ script: [OK] });
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: project.server.url };
  const terminal = openTerminal(project, ['say hello'], { env });
  await terminal.shows(/^OK$/m);
  expect(terminal.text()).not.toContain(QUESTION);
  expect(project.server.requests[0].headers['x-api-key']).toBe(KEY);
  expect(project.stored('config.json')).toBeUndefined();
});

describe.skipIf(spawnSync('bwrap', [...OFFLINE, 'true']).status !== 0)('with nothing set up', () => {
  test('one question offers the running servers, and the first message is then answered', async () => {
    const project = await newcomer();
    const servers = {
      11434: listing(),
      1234: listing('devstral'),
      8080: listing('coder.gguf'),
      8000: { '/v1/models': {} },
    };
    const terminal = onIsland(project, servers, ['say hello']);
    await terminal.shows(/Ollama.*\n.*LM Studio.*\n.*llama\.cpp.*\n.*An API key.*\n.*The embedded model/);
    await terminal.answer(QUESTION, 'enter');
    await terminal.shows('ollama pull');
    expect(project.stored('config.json')).toBeUndefined();
    await terminal.answer(/ollama pull.*Enter chooses/s, 'down', 'down', 'enter');
    await terminal.shows('Hello from coder.gguf');
    expect(project.stored('config.json')).toEqual({ provider: 'openai-compatible', model: 'coder.gguf' });
  });

  test('backing out names the ways, stores nothing and leaves a prompt', async () => {
    const project = await newcomer();
    const terminal = onIsland(project, {});
    await terminal.answer(QUESTION, 'escape');
    await terminal.shows(/No model is set up.*Say what to do/s);
    expect([project.stored('config.json'), project.stored('credentials.json')]).toEqual([undefined, undefined]);
  });
});
