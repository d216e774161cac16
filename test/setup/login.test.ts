import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openTerminal } from '../support/terminal.mjs';
import { deadUrl, KEY, listing, NO_QUOTA, newcomer, OK, REFUSED, secondServer } from './support.mjs';

const login = (project, provider, input, ...flags) =>
  project.cli(['login', provider, '--base-url', project.server.url, ...flags], { input });

test('a piped key is checked once, stored for its owner, masked, bound to its address and removed by logout', async () => {
  const project = await newcomer({ script: [OK], files: { 'notes.txt': `the key is ${KEY}\n` } });
  const { code, stdout } = await login(project, 'anthropic', `\uFEFF# mine\r\nexport ANTHROPIC_API_KEY="${KEY}"\r\n`);
  expect([code, project.server.requests.length, project.server.other.length]).toEqual([0, 1, 0]);
  expect(stdout).not.toContain(KEY);
  expect(statSync(project.personal('credentials.json')).mode & 0o777).toBe(0o600);

  await project.run([{ tool: 'read', args: { path: 'notes.txt' } }, OK]);
  const { headers, raw } = project.server.requests[1];
  expect(headers['x-api-key']).toBe(KEY);
  expect(raw).toContain('the key is [secret hidden');

  const other = await secondServer([OK]);
  await project.cli(['run', 'hello'], { env: { DEVSTATION_BASE_URL: other.url } });
  expect(JSON.stringify(other.requests[0].headers)).not.toContain(KEY);

  expect((await project.cli(['logout'])).json).toMatchObject({ provider: 'anthropic', removed: true });
  expect([project.stored('credentials.json'), project.stored('config.json')]).toEqual([[], {}]);
});

test('bad input gets one message and changes nothing', async () => {
  const settings = { provider: 'groq', model: 'mine' };
  const project = await newcomer({ settings });
  project.server.configure({ routes: listing('qwen3:8b') });
  const missing = { status: 404, body: { error: { message: 'no', code: 'model_not_found' } } };
  const at = ['--base-url', project.server.url];
  const cases = [
    [['openai', ...at], KEY, [REFUSED], /refused the key/],
    [['openai', ...at], KEY, [NO_QUOTA], /out of quota/],
    [['openai', ...at, '--model', 'gpt-0'], KEY, [missing], /no model "gpt-0"/],
    [['openai', ...at], '', [], /No key was given/],
    [['openai', ...at], 'sk-one\nsk-two', [], /several lines/],
    [['ollama', ...at, '--model', 'qwen3'], '', [], /Did you mean qwen3:8b/],
    [['ollama', '--base-url', await deadUrl()], '', [], /Cannot reach.*ollama serve/],
    [[KEY], '', [], /no provider of that name/],
  ];
  for (const [args, input, script, message] of cases) {
    project.server.load(script);
    const { code, stderr, error } = await project.cli(['login', ...args], { input });
    expect([code > 0, stderr.trim().split('\n').length, error.error]).toEqual([
      true,
      1,
      expect.stringMatching(message),
    ]);
  }
  expect([project.stored('config.json'), project.stored('credentials.json')]).toEqual([settings, undefined]);
});

test("another provider's address and price are neither lost nor inherited", async () => {
  const settings = { baseUrl: await deadUrl(), model: 'old', price: { input: 900, output: 900 } };
  const project = await newcomer({ script: [OK], settings });
  await login(project, 'anthropic', KEY);
  expect(project.stored('config.json')).toEqual({ ...settings, model: 'claude-sonnet-5-6@anthropic' });
  expect((await project.run([OK])).json.usage.costUsd).toBe(0.0003);
});

test.each(['xterm-256color', 'dumb'])('the form on a %s terminal never shows the key', async (TERM) => {
  const project = await newcomer({ script: [OK] });
  const terminal = openTerminal(project, ['login', 'openai', '--base-url', project.server.url], { env: { TERM } });
  await terminal.shows('API key');
  terminal.type(`${KEY}x`);
  terminal.press('backspace', 'enter');
  expect((await terminal.done).code).toBe(0);
  expect(terminal.raw).not.toContain(KEY.slice(3, 12));
  expect(project.stored('credentials.json')).toMatchObject([{ provider: 'openai', key: KEY }]);
});

test('a gateway behind OPENAI_BASE_URL may lack the Responses API', async () => {
  const project = await newcomer();
  Object.assign(project.env, { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${project.server.url}/v1` });
  expect((await project.run([{ status: 404, body: 'Not Found' }, OK])).json.answer).toBe('OK');
  expect(project.server.requests.map(({ protocol }) => protocol)).toEqual(['responses', 'chat']);
});

test.each(['xterm-256color', 'dumb'])('Ctrl-C in the form on a %s terminal changes nothing', async (TERM) => {
  const project = await newcomer();
  const terminal = openTerminal(project, ['login', 'openai', '--base-url', project.server.url], { env: { TERM } });
  await terminal.shows('API key');
  terminal.press('ctrl+c');
  expect((await terminal.done).code).toBe(1);
  expect([terminal.text().split('\n').at(-1), project.stored('credentials.json')]).toEqual([
    'Nothing was changed.',
    undefined,
  ]);
});
