// The built program and its real worker process, around a stand-in for the engine's library.
import { truncateSync } from 'node:fs';
import { totalmem } from 'node:os';
import { expect, test } from 'vitest';
import { createLocalProject, isRunning } from './support.mjs';

const RUN = ['run', 'Do the task'];
const READ = { call: ['read', { path: 'a.txt', limit: null }] };

test('installs the engine on first use and keeps one process and its prompt for the whole run', async () => {
  const project = await createLocalProject({
    steps: [{ thought: 'Look first.', ...READ }, { text: 'It says alpha.' }],
  });
  const { json } = await project.cli([...RUN, '--effort', 'none']);
  expect(json).toMatchObject({ outcome: 'done', answer: 'It says alpha.', usage: { output: 14, costUsd: 0 } });
  expect(json.usage.cached).toBeGreaterThan(json.usage.input * 0.4);
  expect(project.read(project.inHome('npm-arguments'))).toContain('--omit=optional --ignore-scripts');
  expect(project.loads()).toEqual([{ pid: expect.any(Number), loaded: project.inHome('tiny.gguf') }]);
  const { history, budgets } = project.requests()[1];
  expect(budgets.thoughtTokens).toBe(0);
  const call = history.at(-1).response.at(-1);
  expect(call).toMatchObject({ name: 'read', rawCall: ['as written'], result: expect.stringContaining('alpha') });
  expect(call.params).toEqual({ path: 'a.txt' });
  await expect.poll(() => isRunning(project.loads()[0].pid)).toBe(false);
});

test('a call written as text runs, and one that was cut off does not', async () => {
  const written = { text: '<tool_call>{"name":"read","arguments":{"path":"a.txt"}}</tool_call>' };
  const project = await createLocalProject({ steps: [written, { call: ['write', {}], cut: true }] });
  await project.cli(RUN);
  expect(project.results().map(({ text }) => text)).toEqual([
    expect.stringContaining('alpha'),
    expect.stringContaining('cut this call off'),
  ]);
});

test('a crash restarts the engine, and a second in a row ends the turn but not the conversation', async () => {
  const die = { die: 'SIGUSR2' };
  const project = await createLocalProject({ steps: [READ, die, READ, die, die, { text: 'Back.' }] });
  const failed = await project.cli(RUN);
  expect(failed.error.error).toMatch(/^The local engine crashed \(SIGUSR2\)/);
  expect(project.results()).toHaveLength(2);
  expect(project.loads()).toHaveLength(3);
  expect((await project.cli(['resume'])).json.answer).toBe('Back.');
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('a busy engine does not outlive devstation after %s', async (signal, code) => {
  const project = await createLocalProject({ steps: [{ text: 'So far', hang: true }] });
  const { child, done } = project.start(RUN);
  await expect.poll(project.requests).toHaveLength(1);
  child.kill(signal);
  expect((await done).code).toBe(code);
  await expect.poll(() => isRunning(project.loads()[0].pid)).toBe(false);
});

test.each([
  [{ load: 'damaged' }, 'model-file', /tiny\.gguf is damaged.*\(tensor data is not within the file bounds\)\. Delete/],
  [{ load: 'memory' }, 'memory', /too little free memory.*smaller model/],
  [{ die: 'SIGKILL' }, 'memory', /lack of memory.*smaller model/],
])('%o gets one clear message', async (step, code, message) => {
  const project = await createLocalProject({ steps: [step] });
  const { stderr } = await project.cli(RUN);
  expect(JSON.parse(stderr)).toEqual({ code, error: expect.stringMatching(message) });
});

test('a prompt beyond the window is never cut silently', async () => {
  const project = await createLocalProject();
  const { code, error } = await project.cli(['run', 'word '.repeat(5000)]);
  expect([code, project.requests()]).toEqual([1, []]);
  expect(error.error).toMatch(/window/);
});

test('a model that is missing, no GGUF or too large is refused before anything is fetched', async () => {
  const project = await createLocalProject();
  project.write('page.gguf', '<html>');
  truncateSync(project.inHome('tiny.gguf'), 4 * totalmem());
  const refusal = async (model) => (await project.cli([...RUN, '-y', '--model', model])).error.error;
  expect(await Promise.all(['qwen3.5-9b', 'gone.gguf', 'page.gguf', '~/tiny.gguf'].map(refusal))).toEqual([
    'qwen3.5-9b is not downloaded (5.7 GB). Run `devstation login local --model qwen3.5-9b`.',
    expect.stringMatching(/^There is no file .*gone\.gguf/),
    expect.stringMatching(/page\.gguf is damaged.*not a GGUF file/),
    expect.stringMatching(/needs at least .* of memory and this computer has/),
  ]);
  expect([project.hub.tokens, project.kept('engine')]).toEqual([[], []]);
});

test('an install that fails or is interrupted leaves nothing, and the next one works', async () => {
  const project = await createLocalProject();
  const { child, done } = project.start(RUN, { env: { NPM_HANGS: '1' } });
  await expect.poll(() => project.kept('engine').join()).toContain('unfinished');
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  expect(project.kept('engine')).toEqual([]);
  const failed = await project.cli(RUN, { env: { NPM_FAILS: 'network request failed' } });
  expect(failed.error.error).toMatch(/^Cannot install the local engine: network request failed\./);
  expect(project.kept('engine')).toEqual([]);
  expect((await project.cli(RUN)).code).toBe(0);
});

test('a broken engine folder is named, with the fix', async () => {
  const project = await createLocalProject();
  await project.cli(RUN);
  const folder = project.inHome('.devstation/engine', project.kept('engine')[0]);
  project.write(`${folder}/node_modules/node-llama-cpp/index.js`, 'import "gone";');
  expect((await project.cli(RUN)).error.error).toContain(`Delete ${folder} to have it installed again`);
});
