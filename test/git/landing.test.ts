import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../support/terminal.mjs';
import { commit, converse, overwrite, repository, script, stateOf } from './support.mjs';

test("merge shows the diff, lands the model's message as text, and keeps the user's uncommitted work", async () => {
  const project = await repository();
  const tree = await converse(project);
  commit(project, { 'c.txt': 'later\n' });
  tree.write('.env', 'PASSWORD=hunter2\n');
  project.write('b.txt', 'staged\n');
  project.git('add', 'b.txt');
  project.write('b.txt', 'unstaged\n');
  project.server.load([{ text: '--amend $(touch owned) `id`\x1b[2J\n\nBecause.' }]);
  expect((await project.cli(['merge'])).error).toMatchObject({
    code: 'needs-confirmation',
    error: expect.stringContaining('+agent'),
  });
  expect(project.server.requests).toEqual([]);

  expect((await project.cli(['merge', '-y'])).json.merged).toBe(true);
  expect(project.server.requests[0].raw).toContain('+agent');
  expect(project.server.requests[0].raw).not.toContain('hunter2');
  expect(project.git('log', '-1', '--format=%B')).toBe('--amend $(touch owned) `id`[2J\n\nBecause.\n\n');
  expect(project.git('rev-list', '--count', 'HEAD').trim()).toBe('3');
  expect([project.read('a.txt'), project.git('show', ':b.txt'), project.read('b.txt')]).toEqual([
    'agent\n',
    'staged\n',
    'unstaged\n',
  ]);
  expect([tree.git('status', '--short'), tree.read('c.txt')]).toEqual(['', 'later\n']);
  expect((await project.cli(['merge', '-y'])).json.merged).toBe(false);
  expect((await project.cli(['delete', '-y'])).json.deleted).toBe(true);
});

test('merge changes nothing where it would overwrite an edit or an ignored file, or where it conflicts', async () => {
  const project = await repository();
  project.git('config', 'merge.autoStash', 'true');
  const tree = await converse(project);
  const refused = async (code, file) => {
    const before = stateOf(project) + stateOf(tree);
    expect((await project.cli(['merge', '-y', '-m', 'Edit'])).error).toMatchObject({
      code,
      error: expect.stringContaining(file),
    });
    expect(stateOf(project) + stateOf(tree)).toBe(before);
  };
  tree.write('my.log', 'theirs');
  tree.git('add', '-f', 'my.log');
  project.write('my.log', 'mine');
  await refused('dirty', 'my.log');
  project.write('a.txt', 'mine\n');
  await refused('dirty', 'a.txt');
  project.git('commit', '-qam', 'Mine');
  await refused('conflict', 'a.txt');
});

test("merge keeps the branch's own commits, and reaches a base that is not checked out", async () => {
  const project = await repository();
  project.git('checkout', '-qb', 'odd$(id);name');
  const tree = await converse(project);
  commit(tree, { 'c.txt': 'c\n' }, 'Own commit');
  project.git('checkout', '-q', 'main');
  const before = stateOf(project);
  project.server.load([{ status: 400 }]);
  await project.cli(['merge', '-y']);
  expect(project.git('log', '--topo-order', '--format=%s', 'odd$(id);name')).toBe('Do the task\nOwn commit\nStart\n');
  expect(stateOf(project)).toBe(before);
});

test('rebase carries commits and staged, unstaged and new files, but not a commit that the base dropped', async () => {
  const project = await repository();
  commit(project, { 'dropped.txt': 'x' });
  const tree = await converse(project);
  commit(tree, { 'own.txt': 'own\n' }, 'Own');
  tree.write('b.txt', 'staged\n');
  tree.git('add', 'b.txt');
  tree.write('b.txt', 'unstaged\n');
  tree.write('new.txt', 'new\n');
  const work = () => tree.git('status', '--short') + tree.git('diff') + tree.git('diff', '--cached');
  const before = work();
  project.git('reset', '-q', '--hard', 'HEAD^');
  commit(project, { 'c.txt': 'later\n' }, 'Later');
  expect((await project.cli(['merge', '-y'])).error.error).toContain('rebase');
  expect((await project.cli(['rebase'])).error.code).toBe('needs-confirmation');
  expect((await project.cli(['rebase', '-y'])).json.rebased).toBe(true);
  expect(tree.git('log', '--format=%s')).toBe('Own\nLater\nStart\n');
  expect(work()).toBe(before);
});

test('a conflict is abandoned cleanly when declined or left unresolved, and taken up after a kill', async () => {
  const project = await repository();
  const tree = await converse(project);
  commit(project, { 'a.txt': 'mine\n' });
  const before = stateOf(tree);
  const terminal = openTerminal(project, ['rebase']);
  await terminal.answer('Rebase devstation', 'y');
  await terminal.answer(/Let the agent resolve them\?[\s\S]*Enter chooses/, 'n');
  expect((await terminal.done).code).toBe(1);
  expect(stateOf(tree)).toBe(before);

  project.server.load([{ text: 'All resolved, honestly.' }]);
  expect((await project.cli(['rebase', '-y'])).error.error).toContain('markers are still in a.txt');
  expect(stateOf(tree)).toBe(before);

  project.server.load([() => new Promise(() => doomed.child.kill('SIGKILL'))]);
  const doomed = project.start(['rebase', '-y']);
  await doomed.done;
  expect((await project.cli(['merge', '-y'])).error.code).toBe('rebasing');
  project.server.load(overwrite('a.txt', 'mine and agent\n'));
  const session = openTerminal(project);
  await session.shows('test-model');
  session.send(`/rebase -y ${tree.id}`);
  await session.shows(`Rebased ${tree.branch} onto main`);
  expect(tree.git('rev-parse', 'HEAD')).toBe(project.git('rev-parse', 'HEAD'));
  expect(tree.git('diff')).toContain('-mine\n+mine and agent');
});

test('sync pulls with rebase and pushes, and says why when it will not', async () => {
  const project = await repository();
  const refusal = async (...flags) => (await project.cli(['sync', ...flags])).error.code;
  expect(await refusal('-y')).toBe('no-remote');
  const [remote, clone] = ['remote.git', 'clone'].map((name) => join(project.home, name));
  project.git('clone', '-q', '--bare', '.', remote);
  project.git('clone', '-q', remote, clone);
  project.git('remote', 'add', 'origin', remote);
  const colleague = {
    git: (...args) => project.git('-C', clone, ...args),
    write: (path, text) => project.write(join(clone, path), text),
  };
  commit(colleague, { 'b.txt': 'theirs\n' }, 'Theirs');
  colleague.git('push', '-q');

  project.write('a.txt', 'mine\n');
  expect(await refusal('-y')).toBe('dirty');
  await project.cli(['memory', 'add', 'A note that is never committed']);
  project.git('commit', '-qam', 'Mine');
  project.git('checkout', '-qb', 'feature');
  expect(await refusal('-y')).toBe('not-default');
  project.git('checkout', '-q', 'main');
  expect(await refusal()).toBe('needs-confirmation');
  script(project, '.git/hooks/pre-push', 'test -e .git/refused || { touch .git/refused; exit 1; }');
  expect(await refusal('-y')).toBe('push-rejected');
  expect((await project.cli(['sync', '-y'])).json.pushed).toBe(1);
  expect(project.git('-C', remote, 'log', '--format=%s')).toBe('Mine\nTheirs\nStart\n');

  colleague.git('pull', '-q');
  commit(colleague, { 'a.txt': 'theirs\n' });
  colleague.git('push', '-q');
  commit(project, { 'a.txt': 'mine again\n' });
  const before = stateOf(project);
  expect(await refusal('-y')).toBe('conflict');
  expect(stateOf(project)).toBe(before);
  expect(existsSync(project.path('.git/rebase-merge'))).toBe(false);
});

test('a sparse checkout, a file that became a folder and odd names all merge as they are', async () => {
  const project = await repository({ files: { 'a.txt': 'one\n', thing: 'file\n', 'far/away.txt': 'x\n' } });
  project.git('sparse-checkout', 'set', '--skip-checks', 'thing');
  const tree = await converse(project);
  rmSync(tree.path('thing'));
  const odd = 'thing/-é "*"\n.txt';
  tree.write(odd, 'crlf\r\n');
  expect((await project.cli(['merge', '-y', '-m', 'Odd'])).code).toBe(0);
  expect(project.git('ls-tree', '-rz', '--name-only', 'main')).toBe(`a.txt\0far/away.txt\0${odd}\0`);
  expect(project.read(odd)).toBe('crlf\r\n');
  expect(tree.git('status', '--short')).toBe('');
});
