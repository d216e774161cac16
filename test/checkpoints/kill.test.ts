import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { contentsOf, edit, MANY_FILES, numbered, succeeds, turn } from './support.mjs';

/** Makes the program kill -9 itself just before it would put `name` in place. */
function killedAt(project, name) {
  const preload = join(project.home, 'kill.cjs');
  project.write(
    preload,
    `const fs = require('node:fs');
     const { renameSync } = fs;
     fs.renameSync = (from, to) => to === ${JSON.stringify(project.path(name))} ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to);`,
  );
  return { env: { NODE_OPTIONS: `--require ${preload}` } };
}

test.each([
  ['copied', {}],
  ['borrowed', MANY_FILES],
])('a turn killed in the middle of a command can be undone (%s files)', async (_, many) => {
  const project = await createProject({
    files: { ...many, 'a.txt': 'a\n', 'b.txt': 'b\n', 'gone/c.txt': 'c\n', 'mine/d.txt': 'd\n' },
  });
  const before = contentsOf(project.root);
  project.server.load([
    edit('a.txt', 'a', 'agent'),
    { shell: 'echo x >> b.txt; rm gone/c.txt; touch new.txt; sleep 600' },
  ]);
  const { child, done } = project.start(['run', 'Do the task', '-y']);
  await expect.poll(() => existsSync(project.path('new.txt'))).toBe(true);
  child.kill('SIGKILL');
  await done;

  // Changes up to 0.2 s after the last sign of life count as the command's.
  const killedAtTime = Date.now();
  await expect.poll(() => Date.now() - killedAtTime).toBeGreaterThan(250);
  project.write('mine/d.txt', 'after the crash\n');
  await succeeds(project, 'undo', '-y');
  expect(contentsOf(project.root)).toEqual({ ...before, 'mine/d.txt': '644\nafter the crash\n' });
});

test.each([
  ['undo', 'undo'],
  ['undo', 'redo'],
  ['redo', 'undo'],
])('after a kill in the middle of %s, %s leaves every file on one side', async (first, second) => {
  const project = await createProject({ files: { a: numbered(9), m: 'm\n', swap: 's\n', z: 'z\n' } });
  await turn(project, [{ shell: 'for f in a m z; do echo agent >> $f; done; rm swap; mkdir swap; touch swap/inner' }]);
  project.write('a', `mine\n${project.read('a')}`);
  const sides = {
    redo: contentsOf(project.root),
    undo: { a: `644\nmine\n${numbered(9)}`, m: '644\nm\n', swap: '644\ns\n', z: '644\nz\n' },
  };
  if (first === 'redo') await succeeds(project, 'undo', '-y');

  expect((await project.cli([first, '-y'], killedAt(project, 'm'))).signal).toBe('SIGKILL');
  expect(contentsOf(project.root)).toMatchObject({ a: sides[first].a, z: sides[first === 'undo' ? 'redo' : 'undo'].z });
  await succeeds(project, second, '-y');
  expect(contentsOf(project.root)).toEqual(sides[second]);

  const third = second === 'undo' ? 'redo' : 'undo';
  await succeeds(project, third, '-y');
  expect(contentsOf(project.root)).toEqual(sides[third]);
});
