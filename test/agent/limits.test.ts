import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const echoes = (count, step = {}) => Array.from({ length: count }, (_, n) => ({ shell: `echo ${n} >> log`, ...step }));

test('--max-steps stops with every call answered, and resume goes on', async () => {
  const project = await createProject();
  const first = await project.run([...echoes(3), { text: 'Done.' }], '--max-steps', '2');
  expect([first.code, first.json.outcome, first.json.steps]).toEqual([4, 'limit', 2]);
  expect(first.error).toEqual({ error: expect.stringContaining('--max-steps'), code: 'limit' });

  const second = await project.cli(['resume']);
  expect([second.code, second.json.id, second.json.answer]).toEqual([0, first.json.id, 'Done.']);
  expect(second.json.commands).toHaveLength(3);
  expect(project.read('log')).toBe('0\n1\n2\n');
});

test('--budget holds even when every reply is as long as it may be', async () => {
  const project = await createProject({ settings: { price: { input: 1, output: 10 } } });
  const longest = ({ body }) => {
    const output = Math.min(4000, body.max_tokens ?? body.max_completion_tokens);
    return { shell: `echo ${output}`, usage: { input: 900, output } };
  };
  const { code, json } = await project.run(Array(10).fill(longest), '--budget', '0.10');
  expect([code, json.outcome, json.steps]).toEqual([4, 'limit', 3]);
  expect(json.usage.costUsd).toBeGreaterThan(0.09);
  expect(json.usage.costUsd).toBeLessThanOrEqual(0.1);
});

test('--budget refuses to start when the price is unknown', async () => {
  const project = await createProject();
  const { code, error } = await project.run([{ text: 'Hi.' }], '--budget', '1');
  expect(code).toBe(1);
  expect(error.error).toMatch(/price of test-model is unknown.*config set price/);
  expect(project.server.requests).toEqual([]);
});

test('the same failing call is told after three and stopped after five, also between other calls', async () => {
  const project = await createProject({ files: { 'a.txt': 'a\n' } });
  const pair = [
    { tool: 'read', args: { path: 'missing.txt' } },
    { tool: 'read', args: { path: 'a.txt' } },
  ];
  const { code, json } = await project.run(Array(20).fill(pair).flat());
  expect([code, json.outcome, json.steps]).toEqual([4, 'limit', 9]);
  const told = project
    .results()
    .filter(({ isError }) => isError)
    .map(({ text }) => text.includes('Do not repeat'));
  expect(told).toEqual([false, false, true, true, true]);
});

test('a test that fails again after each edit is not repetition', async () => {
  const project = await createProject();
  const tries = Array.from({ length: 6 }, (_, n) => [
    { shell: 'exit 1' },
    { tool: 'write', args: { path: 'a', content: `${n}` } },
  ]);
  expect((await project.run([...tries.flat(), { text: 'Gave up.' }])).json.outcome).toBe('done');
});

test('a call that keeps giving the same result is stopped too', async () => {
  const project = await createProject({ files: { 'a.txt': 'a\n' } });
  const { json } = await project.run(Array(30).fill({ tool: 'read', args: { path: 'a.txt' } }));
  expect([json.outcome, json.steps]).toEqual(['limit', 12]);
});
