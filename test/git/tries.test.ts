import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { converse, overwrite, repository, stateOf, worktreeOf } from './support.mjs';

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

const goOn = (project, ...flags) => {
  const step = ({ body }) => (body.messages.at(-1).role === 'tool' ? { text: 'Done.' } : write('out.txt', body.model));
  project.server.load(Array(20).fill(step));
  return project.cli(['resume', 'Now write out', '--tries', '2', '--check', 'grep -q agent a.txt', ...flags]);
};

test('resume --tries goes on in copies that have the history and the files, and leaves the original alone', async () => {
  const project = await repository();
  const original = await converse(project);
  const journal = project.read(project.journalPath(original.id));
  const { code, json } = await goOn(project, '--model', 'one,two');
  expect(code).toBe(0);
  expect(json.tries.map(({ id, passed }) => passed && worktreeOf(project, id).read('out.txt'))).toEqual(['one', 'two']);
  for (const { raw } of project.server.requests) expect(raw).toMatch(/Do the task.*Now write out/);
  expect(original.git('status', '--short')).toBe(' M a.txt\n');
  expect(project.read(project.journalPath(original.id))).toBe(journal);
  expect((await project.cli(['merge', json.best, '-y', '-m', 'Both'])).code).toBe(0);
  expect([project.read('a.txt'), project.read('out.txt')]).toEqual(['agent\n', expect.stringMatching(/one|two/)]);
});

test('resume --tries in the checkout waits for a commit, and a refusal leaves no copy behind', async () => {
  const project = await repository();
  await project.run([...overwrite('a.txt', 'agent\n'), { text: 'Done.' }]);
  expect((await goOn(project)).error).toEqual({ code: 'uncommitted', error: expect.stringContaining('(a.txt)') });
  project.git('commit', '-qam', 'Agent');
  expect((await goOn(project, '--budget', '1')).error.error).toContain('price');
  expect([project.ids().length, project.git('branch').trim()]).toEqual([1, '* main']);
  const { json } = await goOn(project);
  expect(json.tries.map(({ passed }) => passed)).toEqual([true, true]);
  expect(project.git('status', '--short')).toBe('');
});
