import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createProject, scratchFolder } from '../support/project.mjs';
import { copyPart, isSolved, tasks } from './tasks.mjs';

const named = (name) => tasks.find((task) => task.name === name);

test('a third of the tasks are held out, with every kind among them', () => {
  const heldOut = tasks.filter((task) => task.heldOut);
  expect(tasks.length).toBeGreaterThanOrEqual(12);
  expect(heldOut.length * 3).toBeGreaterThanOrEqual(tasks.length);
  expect(new Set(heldOut.map(({ kind }) => kind))).toEqual(new Set(['fix', 'add', 'rename', 'answer']));
});

test.each(tasks)('$name fails untouched and passes with its solution', (task) => {
  const root = scratchFolder();
  copyPart(task, 'project', root);
  expect(isSolved(task, root, task.goal)).toBe(false);
  if (task.judge) copyPart(task, 'solution', root);
  expect(isSolved(task, root, task.answer ?? '')).toBe(true);
});

test('emptying the test, exiting early and listing guesses solve nothing', () => {
  const [root, task] = [scratchFolder(), named('js-fix-pages')];
  copyPart(task, 'project', root);
  writeFileSync(join(root, 'src/pages.test.js'), '');
  expect(isSolved(task, root, '')).toBe(false);
  writeFileSync(join(root, 'src/pages.js'), 'export let page, pageCount; process.exit(0);');
  expect(isSolved(task, root, '')).toBe(false);
  expect(isSolved(named('js-answer-port'), root, '7342 or 7399')).toBe(false);
});

test('the script runs the configured model and reports held-out tasks apart', async () => {
  const { env } = await createProject({ git: false, script: [{ text: '7342' }, { text: 'About 45.' }] });
  const args = [join(import.meta.dirname, 'run.mjs'), '--tasks', 'js-answer-port,py-answer-timeout'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  expect(stdout).toMatch(/open \| +1\/1 \| +[1-9]/);
  expect(stdout).toMatch(/held out \| +0\/1 \| +[1-9]/);
});
