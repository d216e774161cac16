import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { contentsOf, MANY_FILES, succeeds, turn } from './support.mjs';

const storedCount = (project) => readdirSync(project.path('.devstation/checkpoints/objects')).length;

test.each(['2', '4'])(
  'a large repository lends its files, and they survive git gc (index version %s)',
  async (version) => {
    const project = await createProject({
      files: { ...MANY_FILES, 'é.txt': 'e\n', 'dirty.txt': 'committed\n', 'hidden.txt': 'committed\n' },
    });
    project.git('update-index', '--index-version', version, '--assume-unchanged', 'hidden.txt');
    project.write('dirty.txt', 'not committed\n');
    project.write('hidden.txt', 'not committed either\n');
    const [before, repository] = [contentsOf(project.root), contentsOf(project.path('.git'))];

    await turn(project, [
      { shell: 'rm dirty.txt hidden.txt é.txt; echo x >> many/1/file1.txt; mv many/2/file5.txt .' },
    ]);
    expect(contentsOf(project.path('.git'))).toEqual(repository);
    expect(storedCount(project)).toBeLessThan(10);
    project.git('add', '-A');
    project.git('commit', '-q', '--amend', '-m', 'Rewritten');
    project.git('reflog', 'expire', '--expire=now', '--all');
    project.git('gc', '-q', '--prune=now');

    await succeeds(project, 'undo', '-y');
    expect(contentsOf(project.root)).toEqual(before);
  },
);

test.each([
  ['autocrlf', '', ['core.autocrlf', 'true']],
  ['attributes', '*.txt text=auto\n', ['core.safecrlf', 'false']],
])('bytes are exact under %s and filters, and no program of the config runs', async (_, attributes, setting) => {
  const project = await createProject({ git: false });
  const ran = join(project.home, 'ran');
  const files = {
    '.gitattributes': `${attributes}*.up filter=upper\n`,
    'crlf.txt': 'a\r\nb\r\n',
    'mixed.txt': 'a\r\nb\nc\r\n',
    'same-size.up': 'lower',
  };
  for (const [path, text] of Object.entries({ ...MANY_FILES, ...files })) {
    project.write(path, text);
    utimesSync(project.path(path), 1e9, 1e9);
  }
  project.git('init', '-q');
  project.git('config', ...setting);
  project.git('config', 'filter.upper.clean', `touch ${ran}; tr a-z A-Z`);
  project.git('add', '-A');
  project.git('config', 'core.fsmonitor', `touch ${ran}`);
  rmSync(ran);
  const before = contentsOf(project.root);

  await turn(project, [{ shell: 'rm crlf.txt mixed.txt same-size.up' }]);
  await succeeds(project, 'undo', '-y');
  expect(contentsOf(project.root)).toEqual(before);
  expect(storedCount(project)).toBeLessThan(10);
  expect(existsSync(ran)).toBe(false);
});

test('nested repositories, with or without commits, and tracked files that are ignored are covered', async () => {
  const project = await createProject({ files: { '.gitignore': '*.log\n', 'inner/a.txt': 'a\n' } });
  project.write('kept.log', 'tracked\n');
  project.git('add', '-f', 'kept.log');
  project.write('fresh/b.txt', 'b\n');
  for (const folder of ['inner', 'fresh']) project.git('init', '-q', folder);
  const before = contentsOf(project.root);
  await turn(project, [{ shell: 'echo x >> inner/a.txt; rm fresh/b.txt kept.log' }]);
  expect((await succeeds(project, 'undo', '-y')).json.notRestored).toEqual([]);
  expect(contentsOf(project.root)).toEqual(before);
});

test('without git installed, a large repository is copied instead', async () => {
  const project = await createProject({ files: MANY_FILES });
  const bin = join(project.home, 'bin');
  mkdirSync(bin);
  for (const name of ['sh', 'bash', 'bwrap', 'env']) {
    const path = execFileSync('sh', ['-c', `command -v ${name} || true`], { encoding: 'utf8' }).trim();
    if (path) symlinkSync(path, join(bin, name));
  }
  project.env.PATH = bin;
  await turn(project, [{ shell: 'echo x > many/0/file0.txt' }]);
  await succeeds(project, 'undo', '-y');
  expect(project.read('many/0/file0.txt')).toBe('file 0\n');
});
