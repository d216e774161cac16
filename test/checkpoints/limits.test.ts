import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { contentsOf, edit, succeeds, turn } from './support.mjs';

const MB = 2 ** 20;
const STORE = '.devstation/checkpoints';

function sparse(project, path, size) {
  project.write(path, '');
  fs.truncateSync(project.path(path), size);
}

const notices = (project) =>
  project
    .events()
    .flatMap(({ type, text }) => (type === 'notice' ? text : []))
    .join('\n');

test('ignored and oversized files are named, and nothing is deleted on a guess', async () => {
  const project = await createProject({ files: { '.gitignore': '*.local\nbuild/\ncache/\n', 'a.txt': 'a\n' } });
  for (const path of ['edited.local', 'moved.local', 'build/out.js', 'cache/entry']) project.write(path, 'mine\n');
  fs.utimesSync(project.path('moved.local'), 1e9, 1e9);
  sparse(project, 'data.bin', 4096 * MB);
  await turn(project, [
    { shell: 'echo x | tee -a a.txt edited.local data.bin build/out.js new.txt; mv moved.local visible.txt' },
    { shell: 'printf "build/\\n" > .gitignore' },
  ]);

  const { json } = await succeeds(project, 'undo', '-y');
  expect(Object.fromEntries(json.notRestored.map(({ path, reason }) => [path, reason]))).toEqual({
    build: expect.stringContaining('ignored'),
    'data.bin': expect.stringContaining('larger than 16 MB'),
    'edited.local': expect.stringContaining('ignored'),
    'moved.local': expect.stringContaining('ignored'),
    'visible.txt': expect.stringContaining('moved'),
  });
  expect(json.files.map(({ path }) => path)).toEqual(['.gitignore', 'a.txt', 'new.txt']);
  expect([project.read('visible.txt'), project.read('cache/entry')]).toEqual(['mine\n', 'mine\n']);
});

test('a missing store, or a damaged copy, is said plainly and changes nothing', async () => {
  const project = await createProject({ files: { 'a.txt': 'a\n' } });
  await turn(project, [{ shell: 'echo x >> a.txt' }]);
  const objects = project.path(`${STORE}/objects`);
  for (const name of fs.readdirSync(objects)) fs.writeFileSync(join(objects, name), 'damaged');
  expect((await project.cli(['undo'])).error.error).toMatch(/cannot restore +a.txt +its saved copy is gone/);

  fs.rmSync(project.path(STORE), { recursive: true });
  const { code, error } = await project.cli(['undo', '-y']);
  expect([code, error.code]).toEqual([1, 'no-checkpoint']);
  expect(error.error).toContain('Cannot restore a.txt');
  expect((await succeeds(project, 'checkpoints')).json).toMatchObject([{ state: 'missing' }]);
  expect(project.read('a.txt')).toBe('a\nx\n');
});

test('gigabytes of untracked data are capped, and the source beside them is still covered', async () => {
  const project = await createProject({ files: { 'src/a.txt': 'a\n' } });
  for (let n = 0; n < 300; n++) sparse(project, `data${n}.bin`, 15 * MB);
  await turn(project, [{ shell: 'rm src/a.txt' }]);
  expect(notices(project)).toContain('more than a checkpoint can copy');
  await succeeds(project, 'undo', '-y');
  expect(project.read('src/a.txt')).toBe('a\n');
});

test('the home folder is never copied, and edits there can still be undone', async () => {
  const project = await createProject({ git: false, files: { 'a.txt': 'old\n', 'diary.txt': 'private\n' } });
  project.env.HOME = project.root;
  await turn(project, [edit('a.txt', 'old', 'new'), { shell: 'node -e 0' }]);
  expect(notices(project)).toContain('In your home folder');
  expect(JSON.stringify(contentsOf(project.path(STORE)))).not.toContain('private');
  await succeeds(project, 'undo', '-y');
  expect(project.read('a.txt')).toBe('old\n');
});

test('past its cap the store drops the oldest checkpoints and keeps the newest', async () => {
  const project = await createProject({ files: { 'a.txt': 'a\n' } });
  const blob = 'a'.repeat(40);
  sparse(project, `${STORE}/objects/${blob}`, 1024 * MB);
  project.write(`${STORE}/old/1.jsonl`, `{"blob":"${blob}"}\n`);
  project.write(`${STORE}/size`, String(1024 * MB));
  for (const path of [`objects/${blob}`, 'old/1.jsonl']) fs.utimesSync(project.path(`${STORE}/${path}`), 1e9, 1e9);

  await turn(project, [{ shell: 'echo x >> a.txt' }]);
  expect([`objects/${blob}`, 'old/1.jsonl'].filter((path) => fs.existsSync(project.path(`${STORE}/${path}`)))).toEqual(
    [],
  );
  expect(Number(project.read(`${STORE}/size`))).toBeLessThan(MB);
  await succeeds(project, 'undo', '-y');
  expect(project.read('a.txt')).toBe('a\n');
});

test('a store that came with a clone writes nothing outside the project, in .git or through a link', async () => {
  const project = await createProject({ files: { 'a.txt': 'payload\n' } });
  const { id } = await turn(project, [{ shell: 'rm a.txt' }]);
  const log = `${STORE}/${id}/1.jsonl`;
  const deletion = project
    .read(log)
    .split('\n')
    .find((line) => line.includes('"before"'));
  fs.symlinkSync(project.home, project.path('door'));
  const paths = [
    '../home/x',
    join(project.home, 'x'),
    'b/../../home/x',
    '.git/hooks/x',
    '.GIT/x',
    '.devstation/x',
    'door/x',
  ];
  project.write(log, paths.map((path) => `${deletion.replace('"a.txt"', JSON.stringify(path))}\n`).join(''));

  const { json } = await succeeds(project, 'undo', '-y', '--partial');
  expect(json.files).toEqual([]);
  expect(json.notRestored).toHaveLength(paths.length);
  expect(paths.filter((path) => fs.existsSync(project.path(path)))).toEqual([]);
});

test('a store that cannot be used costs one notice and not the turn', async () => {
  const project = await createProject({ files: { 'a.txt': '' } });
  fs.mkdirSync(project.path('.devstation'));
  fs.symlinkSync(project.home, project.path(STORE));
  const home = contentsOf(project.home);
  await turn(project, [{ shell: 'echo 1 >> a.txt' }, { shell: 'echo 2 >> a.txt' }]);
  expect(notices(project).match(/Undo may not cover this turn.*symbolic link/g)).toHaveLength(1);
  expect(project.read('a.txt')).toBe('1\n2\n');
  expect(contentsOf(project.home)).toEqual(home);
});
