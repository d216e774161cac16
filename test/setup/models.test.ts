import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { deadUrl, KEY, listing, NO_QUOTA, newcomer, notices, OK, REFUSED, secondServer } from './support.mjs';

const READ = { tool: 'read', args: { path: 'a.txt' }, reasoning: 'Private thoughts' };
const toolNames = ({ body }) => body.tools.map(({ name }) => name);

/** Claude is the default, at the project's server. OpenAI is set up too, at another. */
async function withTwoProviders(settings) {
  const project = await newcomer({ settings, files: { 'a.txt': 'alpha\n' } });
  project.server.configure({ routes: listing('claude-opus-5-6', 'claude-sonnet-5-6') });
  const openai = await secondServer([], { routes: listing('text-embedding-9', 'gpt-6-luna', 'gpt-6.2-sol') });
  Object.assign(project.env, {
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: project.server.url,
    OPENAI_API_KEY: `${KEY}-openai`,
    OPENAI_BASE_URL: openai.url,
  });
  const session = (...lines) => project.cli([], { input: `${lines.join('\n')}\n` });
  return { project, openai, session };
}

test('models lists what is live, with price and window, and a provider that is down hides no other', async () => {
  const { project } = await withTwoProviders();
  const { json, stderr } = await project.cli(['models'], { env: { ANTHROPIC_BASE_URL: await deadUrl() } });
  expect(json.map(({ name }) => name)).toEqual(['gpt-6.2-sol', 'gpt-6-luna']);
  expect(json[0]).toMatchObject({
    provider: 'openai',
    contextWindow: expect.any(Number),
    price: { input: 2, output: 10 },
  });
  expect(stderr).toMatch(/Cannot reach.*ANTHROPIC_BASE_URL/);
});

test('/model picks the provider, then the model, and the switch survives resume', async () => {
  const { project, openai } = await withTwoProviders();
  project.server.load([READ, { text: 'From Claude.' }]);
  // An agent on this computer's PATH would head the list.
  const terminal = openTerminal(project, ['read the file'], { env: { PATH: project.home } });
  await terminal.shows('From Claude.');
  terminal.send('/model');
  await terminal.answer('Which provider?', 'down', 'enter');
  await terminal.answer(/gpt-6-luna +\S+ window · \$0\.10 in, \$0\.50 out/, 'down', 'enter');
  await terminal.shows('Using gpt-6-luna (openai)');
  terminal.send('/exit');
  await terminal.done;

  openai.load([OK]);
  await project.cli(['resume', project.ids()[0], 'go on']);
  const [{ body, raw, headers }] = openai.requests;
  expect([body.model, headers.authorization]).toEqual(['gpt-6-luna', `Bearer ${KEY}-openai`]);
  expect([raw.includes('alpha'), raw.includes('Private thoughts')]).toEqual([true, false]);
  expect(project.stored('config.json')).toBeUndefined();
});

test('a journal cannot lead to a server that the user has not set up, but naming one sets it up', async () => {
  const project = await createProject({ git: false });
  const ollama = await secondServer([OK, OK]);
  project.env.OLLAMA_HOST = new URL(ollama.url).host;
  await project.run([OK]);
  const choose = (provider, model) => {
    const event = {
      type: 'model.changed',
      ts: new Date().toISOString(),
      provider,
      model,
      chosen: true,
      baseUrl: ollama.url,
    };
    project.write(project.journalPath(), `${project.read(project.journalPath())}${JSON.stringify(event)}\n`);
    return project.cli(['resume', project.ids()[0], 'go on']);
  };
  await choose('ollama', 'qwen3');
  await choose('local', './planted.gguf');
  expect([ollama.requests, ollama.other]).toEqual([[], []]);
  expect(notices(project)).toEqual(Array(2).fill(expect.stringMatching(/is not set up here/)));

  await project.cli(['resume', project.ids()[0], 'go on', '--model', 'qwen3@ollama']);
  await project.cli(['resume', project.ids()[0], 'go on']);
  expect(ollama.requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual(
    Array(2).fill(['qwen3', undefined]),
  );
});

test('rememberModel makes the last used model the default, but never an unknown one', async () => {
  const { project, openai, session } = await withTwoProviders({ rememberModel: true });
  const missing = { status: 404, body: { error: { message: 'no', code: 'model_not_found' } } };
  openai.load([missing, missing]);
  await project.run([], '--model', 'gpt-6-lna');
  expect((await session('/model gpt-6-lna')).stdout).toContain('Did you mean gpt-6-luna?');
  expect(project.stored('config.json')).toEqual({ rememberModel: true });
  await session('/model gpt-6-luna');
  expect(project.stored('config.json')).toMatchObject({ provider: 'openai', model: 'gpt-6-luna' });
  await project.run([OK], '--model', 'claude-opus-5-6@anthropic');
  expect(project.stored('config.json')).toMatchObject({ provider: 'anthropic', model: 'claude-opus-5-6' });
});

test('effort: the flag beats the conversation for one run, which beats the settings', async () => {
  const { project, session } = await withTwoProviders({ effort: 'medium', model: 'claude-haiku-5-5' });
  const lines = ['a', '/effort none', 'b', '/effort minimal', '/effort default', 'c', '/effort max', 'd'];
  const { stdout } = await session(...lines);
  expect(stdout).toContain('no effort level "minimal". Choose one of none, low, medium, high, xhigh, max, or default');
  for (const flags of [['--effort', 'low'], [], ['--effort', 'default']]) {
    await project.cli(['resume', project.ids()[0], 'go on', ...flags]);
  }
  const levels = project.server.requests.map(({ body }) => body.output_config?.effort ?? body.thinking.type);
  expect(levels).toEqual(['medium', 'disabled', 'medium', 'max', 'low', 'max', 'medium']);
  expect((await project.run([], '--effort', 'minimal')).error.error).toContain('no effort level');
});

test('the fallback takes over in mid-turn with its own tools and price, says so, and gives way on resume', async () => {
  const { project, openai } = await withTwoProviders({ fallbackModel: 'gpt-6-luna', price: { input: 10, output: 0 } });
  openai.load([OK]);
  const { json } = await project.run([READ, NO_QUOTA], '--model', 'claude-opus-5-6', '--budget', '5');
  expect(json).toMatchObject({ outcome: 'done', usage: { costUsd: 0.001015 } });
  expect(notices(project)).toEqual([expect.stringMatching(/out of quota.*gpt-6-luna \(openai\) takes over/)]);
  expect(toolNames(openai.requests[0])).toContain('apply_patch');
  expect(openai.requests[0].raw).not.toContain('Private thoughts');

  project.server.load([OK]);
  await project.cli(['resume', project.ids()[0], 'go on']);
  expect(project.server.requests[0].body.model).toBe('claude-opus-5-6');
  expect(toolNames(project.server.requests[0])).toContain('edit');
});

test('the fallback is for an outage: not for a refused key, nor at an unknown price under a budget', async () => {
  const { project, openai } = await withTwoProviders({ fallbackModel: 'unpriced@openai' });
  expect((await project.run([REFUSED])).code).toBe(2);
  expect((await project.run([NO_QUOTA], '--budget', '5')).code).toBe(11);
  expect(openai.requests).toEqual([]);
  expect((await project.cli(['run', 'hello'], { env: { ANTHROPIC_BASE_URL: await deadUrl() } })).code).toBe(0);
});

test("history shrinks to a local fallback's real window before it is sent", async () => {
  const { project } = await withTwoProviders({ fallbackModel: 'small@openai-compatible' });
  const routes = { '/props': { default_generation_settings: { n_ctx: 8000 } } };
  const small = await secondServer([], { routes });
  const logins = [{ provider: 'openai-compatible', baseUrl: small.url }];
  project.write(project.personal('credentials.json'), JSON.stringify(logins));
  project.write('a.txt', 'many words on a line\n'.repeat(1400));
  const { json } = await project.run([
    { ...READ },
    { ...READ, args: { path: '.' }, usage: { input: 12_000 } },
    NO_QUOTA,
  ]);
  expect(json.outcome).toBe('done');
  expect(Math.max(...small.requests.map(({ raw }) => raw.length))).toBeLessThan(8000 * 3);
  expect(project.events().findLast(({ type }) => type === 'model.changed').contextWindow).toBe(8000);
});
