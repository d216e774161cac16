import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const CHECK = 'cat result.txt && grep -q right result.txt';
const write = (content) => ({ tool: 'write', args: { path: 'result.txt', content } });

test('a failing check goes back to the model until it passes', async () => {
  const project = await createProject();
  const { code, json } = await project.run(
    [write('wrong-42'), { text: 'Done.' }, write('right'), { text: 'Now done.' }],
    '--check',
    CHECK,
  );
  expect([code, json.answer]).toEqual([0, 'Now done.']);
  expect(json.commands).toEqual([
    { command: CHECK, exitCode: 1, afterLastEdit: false },
    { command: CHECK, exitCode: 0, afterLastEdit: true },
  ]);
  expect(project.server.requests[2].body.messages.at(-1).content).toMatch(/exit code 1.*wrong-42/s);
});

test.each([
  ['five checks', [], 5],
  ['the step limit', ['--max-steps', '2'], 2],
])('a check from the settings that still fails after %s is exit 5', async (_, flags, checks) => {
  const project = await createProject({ settings: { check: 'false' } });
  const { code, json } = await project.run(Array(9).fill({ text: 'All tests pass!' }), ...flags);
  expect([code, json.outcome, json.commands.length]).toEqual([5, 'check-failed', checks]);
});

test('plan mode runs no check', async () => {
  const project = await createProject();
  const { code, json } = await project.run([{ text: 'A plan.' }], '--plan', '--check', 'false');
  expect([code, json.commands]).toEqual([0, []]);
});
