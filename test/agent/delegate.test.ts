import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toolsOf } from '../support/model-server.mjs';
import { createProject } from '../support/project.mjs';

const delegate = (task) => ({ tool: 'delegate', args: { task } });

test('helpers run side by side with a fresh context, and only their answers and cost come back', async () => {
  const project = await createProject({ files: { 'a.txt': 'the needle\n' } });
  let release;
  const bothAsked = new Promise((resolve) => (release = resolve));
  const read = { tool: 'read', args: { path: 'a.txt' } };
  const report = ({ raw }) => ({ text: raw.includes('Task A') ? 'Found A.' : 'Found B.' });
  const { json } = await project.run([
    { calls: [delegate('Task A'), delegate('Task B')] },
    () => bothAsked.then(() => read),
    () => release() ?? read,
    report,
    report,
    { text: 'Done.' },
  ]);

  expect(project.results().map(({ text }) => text)).toEqual(['Found A.', 'Found B.']);
  expect(json).toMatchObject({ steps: 2, usage: { input: 600, output: 60 } });
  const [, helper] = project.server.requests;
  expect(helper.raw).not.toContain('Do the task');
  expect(toolsOf(helper.body).map(({ name }) => name)).not.toContain('write');
  expect(project.server.requests.at(-1).raw).not.toContain('the needle');
});

test('a helper changes nothing and reads no credentials, even with -y', async () => {
  const project = await createProject({ files: { '.env': 'PASSWORD=hunter2\n' } });
  const calls = [
    { tool: 'write', args: { path: 'a', content: '' } },
    { shell: 'touch a' },
    { tool: 'read', args: { path: '.env' } },
  ];
  const { code } = await project.run([delegate('Look'), { calls }, { text: 'Nothing.' }, { text: 'Done.' }], '-y');
  expect(code).toBe(0);
  expect(existsSync(project.path('a'))).toBe(false);
  expect(project.server.requests[2].raw).toContain("needs the user's approval");
  expect(project.server.requests[2].raw).not.toContain('hunter2');
});

test("helpers spend the conversation's budget", async () => {
  const project = await createProject({ settings: { price: { input: 1, output: 10 } } });
  const costly = (n) => ({ tool: 'search', args: { pattern: `x${n}` }, usage: { input: 500, output: 1000 } });
  const { code, json } = await project.run(
    [delegate('Look'), ...Array.from({ length: 20 }, (_, n) => costly(n))],
    '--budget',
    '0.05',
  );
  expect([code, json.outcome]).toEqual([4, 'limit']);
  expect(json.usage.costUsd).toBeLessThanOrEqual(0.05);
});
