import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/project.mjs';
import { commit, converse, repository, worktreeOf } from './support.mjs';

const LOCAL = ['-c', 'protocol.file.allow=always', 'submodule', '-q'];

/** `lib` holds `lib/inner`, and `unused` was never checked out. Their remotes are gone, as without a network. */
async function withSubmodules() {
  const [project, library, inner] = [await repository(), await repository(), await repository()];
  library.git(...LOCAL, 'add', inner.root, 'inner');
  library.git('commit', '-qm', 'Add a submodule');
  project.git(...LOCAL, 'add', library.root, 'lib');
  project.git(...LOCAL, 'add', inner.root, 'unused');
  project.git(...LOCAL, 'update', '--init', '--recursive');
  project.git('commit', '-qm', 'Add submodules');
  project.git(...LOCAL, 'deinit', 'unused');
  for (const { root } of [library, inner]) rmSync(root, { recursive: true });
  return project;
}

const inside = (place, folder) => ({
  write: (name, text) => place.write(`${folder}/${name}`, text),
  git: (...args) => place.git('-C', folder, ...args),
});

test('submodules are filled from the checkout, and count as work only once they hold some', async () => {
  const project = await withSubmodules();
  project.write('lib/a.txt', 'uncommitted\n');
  const config = project.read('.git/config');
  const command = 'cat lib/a.txt lib/inner/b.txt; git -C lib log -1 --format=%s; git status --short';
  const { json } = await project.run([{ shell: command }], '--worktree', '-y');
  expect(project.results()[0].text.trim()).toBe('one\ntwo\nAdd a submodule');
  expect(JSON.stringify(project.events())).toContain('--init`: unused.');
  expect(project.read('.git/config')).toBe(config);

  const tree = worktreeOf(project, json.id);
  expect(inside(tree, 'lib').git('remote', '-v')).toBe(inside(project, 'lib').git('remote', '-v'));
  const refusal = async () => (await project.cli(['delete', '-y'])).error?.error;
  tree.write('lib/inner/new.txt', 'x');
  expect(await refusal()).toContain('lib/');
  inside(tree, 'lib/inner').git('stash', '-qu');
  expect(await refusal()).toContain('lib/');
  inside(tree, 'lib/inner').git('stash', 'drop');
  expect(await refusal()).toBeUndefined();
  expect(existsSync(tree.root)).toBe(false);
  expect(project.read('lib/a.txt')).toBe('uncommitted\n');
});

test("a submodule follows the base, and one that cannot never takes the base's move back", async () => {
  const project = await withSubmodules();
  const tree = await converse(project);
  function advance(text) {
    commit(inside(project, 'lib'), { 'a.txt': text });
    project.git('commit', '-qam', 'Move the submodule');
    return project.cli(['rebase', '-y']);
  }
  expect((await advance('second\n')).code).toBe(0);
  expect(tree.read('lib/a.txt')).toBe('second\n');

  tree.write('lib/a.txt', 'work\n');
  expect((await advance('third\n')).code).toBe(0);
  expect((await project.cli(['merge', '-y', '-m', 'Edit'])).json.change.files).toBe(1);
  expect([project.git('status', '--short'), tree.read('lib/a.txt')]).toEqual(['', 'work\n']);
});

test("nothing is filled through a link that took a submodule's place", async () => {
  const [project, outside] = [await withSubmodules(), scratchFolder()];
  const tree = await converse(project);
  rmSync(tree.path('lib'), { recursive: true });
  symlinkSync(outside, tree.path('lib'));
  rmSync(project.path(`.git/worktrees/${tree.id}/modules`), { recursive: true });
  commit(project, { 'b.txt': 'newer\n' });
  expect((await project.cli(['rebase', '-y'])).code).toBe(0);
  expect(readdirSync(outside)).toEqual([]);
});
