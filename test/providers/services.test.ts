// What the hosted services demand, and what they answer in their own words.
import { expect, onTestFinished, test } from 'vitest';
import { EFFORTS } from '../../src/host/settings-schema.ts';
import { addressAt } from '../../src/providers/address.ts';
import catalogue from '../../src/providers/catalogue.json';
import { presetOf } from '../../src/providers/presets.ts';
import { modelAt } from '../../src/providers/resolve.ts';
import { builtInTools } from '../../src/tools/toolbox.ts';
import { capOf, effortOf } from '../support/model-server/rules.mjs';
import { startModelServer } from '../support/model-server.mjs';
import { DONE, eventsOf, PROVIDERS, projectOn, read } from './support.mjs';

const refusal = (status, message, more) => ({ status, body: { error: { message, ...more } } });
const capsOf = ({ server }) => server.requests.map(({ body }) => capOf(body));

test.each(Object.keys(catalogue.models))(
  '%s takes the request for each of its models at each effort',
  async (provider) => {
    const server = await startModelServer([], { dialect: presetOf(provider).protocol === 'chat' && provider });
    onTestFinished(server.close);
    const address = addressAt(provider, { baseUrl: `${server.url}/v1` });
    const tools = builtInTools().map(({ spec }) => spec);
    const request = { system: 'Help.', tools, messages: [{ role: 'user', text: 'Hi' }], cacheKey: 'a' };
    // OpenRouter takes one form of request for all of its hundreds.
    const names =
      provider === 'openrouter' ? [presetOf(provider).defaultModel] : Object.keys(catalogue.models[provider]);
    for (const name of names) {
      for (const effort of [undefined, ...EFFORTS]) {
        const model = await modelAt(address, name, { effort });
        if (model.effort === effort) await model.complete(request, new AbortController().signal, () => {});
      }
    }
    expect(server.requests.length).toBeGreaterThan(names.length);
    expect(server.refusals).toEqual([]);
  },
);

test.each(PROVIDERS)('%s: an effort that the server refuses is named once, and the turn goes on', async (provider) => {
  const project = await projectOn(provider, { server: { efforts: ['low'] } });
  project.server.load([read('a.txt'), DONE]);
  const run = await project.cli(['run', 'Go', '--effort', 'max', '--output', 'human']);
  expect([run.code, run.stdout]).toEqual([0, 'Done.\n']);
  expect(run.stderr).toContain('test-model refused the effort "max"');
  expect(project.server.requests.map(({ body }) => effortOf(body))).toEqual(['max', undefined, undefined]);
});

test("the cap and the history shrink to an account's tokens for a minute", async () => {
  const server = { dialect: 'groq', tokensPerMinute: 8000 };
  const project = await projectOn('groq', { model: 'openai/gpt-oss-120b', server });
  project.write('long.txt', 'some words on a line\n'.repeat(5000));
  const pages = [1, 1000, 2000, 3000, 4000].map((offset) => ({ tool: 'read', args: { path: 'long.txt', offset } }));
  expect((await project.run([...pages, DONE, DONE, DONE])).json.outcome).toBe('done');
  expect(capsOf(project).slice(0, 2)).toEqual([32_768, 2000]);
});

test.each([
  ['anthropic', refusal(400, 'max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens'), 8192],
  ['openrouter', refusal(402, 'You requested up to 64000 tokens, but can only afford 20000.'), 10_000],
])('%s names a lower cap, which is kept', async (provider, step, cap) => {
  const project = await projectOn(provider);
  expect((await project.run([step, read('a.txt'), DONE])).json.answer).toBe('Done.');
  expect(capsOf(project).slice(1)).toEqual([cap, cap]);
});

test.each([
  ['openrouter', refusal(402, 'You requested up to 64000 tokens, but can only afford 59.'), 11, 'out of quota'],
  ['anthropic', refusal(400, 'You have reached your specified API usage limits.'), 11, 'out of quota'],
  ['openai', refusal(403, 'The project has no access to it', { code: 'model_not_found' }), 1, 'has no model'],
  ['gemini', refusal(429, 'Quota exceeded', { details: [{ retryDelay: '3600s' }] }), 11, 'a wait of 60 minutes'],
])('%s ends the turn at once with %j', async (provider, step, code, words) => {
  const project = await projectOn(provider);
  const run = await project.run([step]);
  expect([run.code, project.server.requests.length]).toEqual([code, 1]);
  expect(run.stdout + run.stderr).toContain(words);
});

test('a call that Groq finds malformed is asked for again, whatever it quotes', async () => {
  const project = await projectOn('groq');
  const error = { type: 'invalid_request_error', code: 'tool_use_failed', failed_generation: 'the context window' };
  expect((await project.run([{ text: 'Hm', errorAfter: 0, error }, DONE])).json.answer).toBe('Done.');
  expect(eventsOf(project, 'request.retry')).toMatchObject([{ reason: expect.stringContaining("model's call") }]);
});

test("Claude streams a call's arguments as it writes them, unless a gateway objects", async () => {
  const project = await projectOn('anthropic', { model: 'claude-sonnet-5-6' });
  await project.run([refusal(400, 'tools.0.custom.eager_input_streaming: Extra inputs are not permitted'), DONE]);
  expect(project.server.requests.map(({ body }) => body.tools[0].eager_input_streaming)).toEqual([true, undefined]);
});

test('an overflow that counts the images is no refusal of them', async () => {
  const project = await projectOn('openrouter');
  const words = 'The maximum context length is 100000 tokens. You requested 100001 (765 of image input).';
  expect((await project.run([read('dot.png'), refusal(400, words), DONE, DONE])).code).toBe(0);
  expect(eventsOf(project, 'request.retry')).toEqual([]);
});
