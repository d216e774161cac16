import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sse } from '../support/model-server/wire.mjs';
import { DONE, eventsOf, projectOn, read, resultTexts } from './support.mjs';

const BOTH = { calls: [read('a.txt'), read('b.txt')] };
const BOTH_READ = [expect.stringContaining('alpha'), expect.stringContaining('beta')];

test('keeps calls apart without an index or an id, and runs them after "stop" or as text', async () => {
  const project = await projectOn('openai-compatible');
  const shapes = ['no-index', 'index-zero', 'no-id'].map((callShape) => ({ callShape, finishReason: 'stop' }));
  const written = (path) => `<tool_call>\n{"name":"read","arguments":{"path":"${path}"}}\n</tool_call>`;
  for (const step of [
    ...shapes.map((shape) => ({ ...BOTH, ...shape })),
    { text: written('a.txt') + written('b.txt'), chunk: 3 },
  ]) {
    const { json } = await project.run([step, DONE]);
    expect(project.results(json.id).map(({ text }) => text)).toEqual(BOTH_READ);
  }
});

test('a call written as text meets the gate, and one in a code fence stays text', async () => {
  const project = await projectOn('openai-compatible');
  const text = '<tool_call>{"name":"write","arguments":{"path":"../made","content":"x"}}</tool_call>';
  expect((await project.run([{ text, chunk: 3 }])).json.outcome).toBe('needs-approval');
  const fenced = `\`\`\`\n${text}\n\`\`\``;
  expect((await project.run([{ text: fenced, chunk: 3 }], '-y')).json).toMatchObject({ answer: fenced, steps: 1 });
  expect(existsSync(project.path('../made'))).toBe(false);
});

test.each(['deepseek', 'gemini', 'groq', 'mistral', 'openrouter'])('follows the rules of %s', async (dialect) => {
  const project = await projectOn(dialect, { server: { dialect } });
  const usage = { input: 100, cached: 40, cost: 0.25 };
  const run = await project.run([{ ...BOTH, reasoning: 'Read both', usage }, read('dot.png'), DONE]);
  expect(run.json).toMatchObject({ outcome: 'done', usage: { cached: 40, costUsd: null } });
  expect(eventsOf(project, 'assistant.message')[0]).toMatchObject({
    reasoning: 'Read both',
    usage: { costUsd: dialect === 'openrouter' ? 0.25 : null },
  });
  project.server.load([DONE]);
  expect((await project.cli(['resume', run.json.id, 'Go on', '--model', 'other'])).code).toBe(0);
});

test('reads a stream with CRLF, comments, split characters and no finish reason', async () => {
  const project = await projectOn('openai-compatible');
  const stream = `: hello\n\n${sse([{ choices: [{ delta: { content: 'Grüße 👋' } }] }, '[DONE]'])}`;
  const run = await project.run([{ sse: stream.replaceAll('\n', '\r\n'), chunk: 3 }]);
  expect(run.json.answer).toBe('Grüße 👋');
});

const line = (message) => ({ message, done: true, done_reason: 'stop', prompt_eval_count: 900, eval_count: 9 });
const fromOllama = {
  sse: sse([
    {
      system_fingerprint: 'fp_ollama',
      choices: [{ delta: { content: 'Void' }, finish_reason: 'stop' }],
      usage: { prompt_tokens: 4096 },
    },
  ]),
};

test.each(['ollama', 'openai-compatible'])(
  'asks Ollama for a real window and no truncation, as %s',
  async (provider) => {
    const lines = [
      line({ tool_calls: [{ function: { name: 'read', arguments: { path: 'a.txt' } } }] }),
      line({ content: 'Done.' }),
    ];
    const routes = {
      '/api/show': { model_info: { 'general.architecture': 'qwen3', 'qwen3.context_length': 40_960 } },
      '/api/ps': { models: [{ name: 'test-model:latest', context_length: 4096 }] },
      '/api/chat': () => lines.shift(),
    };
    const project = await projectOn(provider, { server: { routes } });
    expect((await project.run([fromOllama])).json.answer).toBe('Done.');
    expect(resultTexts(project)).toEqual([BOTH_READ[0]]);
    expect(JSON.parse(project.server.other.at(-1).raw)).toMatchObject({
      truncate: false,
      options: { num_ctx: 32_768 },
    });
  },
);

test('stops with the fix when an Ollama behind a gateway drops input', async () => {
  const project = await projectOn('openai-compatible');
  project.server.load([fromOllama]);
  const run = await project.cli(['run', 'many words '.repeat(4000)]);
  expect(run.code).toBe(1);
  expect(run.stdout + run.stderr).toContain('OLLAMA_CONTEXT_LENGTH');
});

test('stops when llama.cpp hides the tools from the model', async () => {
  const routes = { '/props': { chat_template_caps: { supports_tools: false } } };
  const project = await projectOn('openai-compatible', { server: { routes } });
  const body = { choices: [{ message: { content: 'Hello' }, finish_reason: 'stop' }] };
  const run = await project.run([{ status: 200, headers: { server: 'llama.cpp' }, body }]);
  expect(run.stdout + run.stderr).toContain('--chat-template-file');
});
