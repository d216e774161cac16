import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { repository, stateOf, worktreeOf } from './support.mjs';

/** Every try writes out.txt, with the text that `textFor` gives its request, and then says that it is done. */
const attempts = (textFor, step = {}) =>
  Array(80).fill((request) => {
    const isFirst = !request.body.messages.some(({ role }) => role === 'assistant');
    return {
      ...(isFirst && request.body.tools?.length ? write('out.txt', textFor(request)) : { text: 'Write out' }),
      ...step,
    };
  });

test('eight tries run at once, and each keeps to its own worktree, journal and checkpoints', async () => {
  const project = await repository();
  const before = stateOf(project);
  const waiting = [];
  const steps = attempts(({ raw }) => `${/worktrees\/(\w+)/.exec(raw)[1]}\n`);
  const together = (request) =>
    new Promise((resolve) => {
      if (waiting.push(() => resolve(steps[0](request))) === 8) for (const release of waiting) release();
    });
  const check = 'test "$(cat out.txt)" = "$(basename "$PWD")"';
  const { code, json } = await project.run([...Array(8).fill(together), ...steps], '--tries', '8', '--check', check);
  expect(code).toBe(0);
  expect(json.tries.filter(({ passed }) => passed)).toHaveLength(8);
  for (const { id, files } of json.tries) {
    expect(worktreeOf(project, id).git('status', '--short')).toBe('?? out.txt\n');
    expect(files).toEqual([{ path: 'out.txt', change: 'added', added: 1, removed: 0 }]);
    const journal = project.read(project.journalPath(id));
    expect(json.tries.filter((other) => journal.includes(other.id))).toHaveLength(1);
  }
  expect(stateOf(project)).toBe(before);
  project.git('fsck', '--strict');
});

test('over several models it shows a live line each, then a table, and offers the smallest passing change', async () => {
  const project = await repository();
  const texts = { long: 'ok\nand more\n', wrong: 'no\n', short: 'ok\n' };
  const steps = attempts(({ body }) => texts[body.model]);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  project.server.load([(request) => held.then(() => steps[0](request)), ...steps]);
  const flags = [
    '--tries',
    '3',
    '--model',
    'long, wrong,short',
    '--check',
    'grep -q ok out.txt',
    '--max-steps',
    '3',
    '-y',
  ];
  const terminal = openTerminal(project, ['run', 'Write it', ...flags]);
  await terminal.shows(/long .*\n.*wrong .*\n.*short /);
  release();
  await terminal.shows(
    /Check +Change +Cost +Time\n.*long +passed +1 file \+2 .*\n.*wrong +failed.*\n.*short +passed.*smallest/,
  );
  await terminal.answer('into main?', 'y');
  await terminal.answer(/Delete the other tries[\s\S]*Enter chooses/, 'y');
  expect((await terminal.done).code).toBe(0);
  expect(project.ids()).toHaveLength(1);
  expect(project.git('show', 'main:out.txt')).toBe('ok\n');
});

test('tries share one budget, and wait for each other rather than give up', async () => {
  const project = await repository({ settings: { price: { input: 0, output: 10 } } });
  const steps = attempts(() => 'ok\n', { usage: { output: 1000 } });
  const { code, json } = await project.run(steps, '--tries', '4', '--check', 'false', '--budget', '0.065');
  expect(json.best).toBeNull();
  expect([4, 5]).toContain(code);
  expect(json.tries.reduce((sum, { usage }) => sum + usage.costUsd, 0)).toBeCloseTo(0.06);
});

test('wrong flags are refused before any worktree is made', async () => {
  const project = await repository();
  const cases = [
    ['2'],
    ['0', '--check', 'true'],
    ['500', '--check', 'true'],
    ['1', '--check', 'true', '--model', 'a,b'],
  ];
  for (const { error } of await Promise.all(cases.map((flags) => project.run([], '--tries', ...flags)))) {
    expect(error.code).toBe('usage');
  }
  expect(project.git('branch').trim()).toBe('* main');
});
