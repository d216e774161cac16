import { appendFileSync, chmodSync, existsSync, linkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { contentsOf, edit, meanwhile, numbered, succeeds, turn } from './support.mjs';

const change = (project, path, from, to) => project.write(path, project.read(path).replace(from, to));

test.each([true, false])('what a command edited and deleted comes back, and redo repeats it (git: %s)', async (git) => {
  const odd = ['with space', '-dash', 'new\nline', 'é "quoted" \\ 日本'];
  const files = {
    'a.txt': 'one\r\ntwo',
    'run.sh': 'x\n',
    'old/deep/f': 'f',
    swap: 's',
    ...Object.fromEntries(odd.map((name) => [`odd/${name}`, name])),
  };
  const project = await createProject({ git, files });
  project.write('notes.txt', Buffer.from([0, 255, 10, 13]));
  chmodSync(project.path('notes.txt'), 0o600);
  symlinkSync('a.txt', project.path('link'));
  const before = contentsOf(project.root);

  const receipt = await turn(project, [
    { shell: 'echo more >> a.txt; rm notes.txt swap odd/*; chmod +x run.sh; ln -sf run.sh link' },
    { shell: 'mv old moved; mkdir -p swap/empty; echo inner > swap/file' },
  ]);
  expect(receipt.files).toContainEqual({ path: 'a.txt', change: 'modified', added: 1, removed: 1 });
  expect(receipt.files).toContainEqual({ path: 'notes.txt', change: 'deleted', added: 0, removed: 0 });
  const after = contentsOf(project.root);

  const refused = await project.cli(['undo', '--output', 'human']);
  expect(refused.code).toBe(1);
  expect(refused.stdout + refused.stderr).toMatch(/recreate +notes.txt[\s\S]*Pass -y/);
  expect(contentsOf(project.root)).toEqual(after);

  expect((await succeeds(project, 'undo', '-y')).json).toMatchObject({ turns: [1], notRestored: [] });
  expect(contentsOf(project.root)).toEqual(before);
  await succeeds(project, 'redo', '-y');
  expect(contentsOf(project.root)).toEqual(after);
});

test("the user's later work, commits, index and stash all stay", async () => {
  const project = await createProject({ files: { 'a.txt': numbered(9), 'b.txt': 'b\n' } });
  await turn(project, [
    edit('a.txt', 'line 2\n', 'agent\n'),
    { tool: 'write', args: { path: 'new/made.txt', content: 'x\n' } },
  ]);
  project.git('add', '-A');
  project.git('commit', '-qm', 'Keep');
  project.write('b.txt', 'stashed\n');
  project.git('stash', '-q');
  change(project, 'a.txt', 'line 3', 'mine, right below');
  project.write('new/mine.txt', 'mine\n');
  project.git('add', 'a.txt');
  const repository = contentsOf(project.path('.git'));

  const { json } = await succeeds(project, 'undo', '-y');
  expect(json.files).toEqual([
    { path: 'a.txt', action: 'merge' },
    { path: 'new/made.txt', action: 'delete' },
  ]);
  expect(project.read('a.txt')).toBe(numbered(9).replace('line 3', 'mine, right below'));
  expect(project.read('new/mine.txt')).toBe('mine\n');
  expect(contentsOf(project.path('.git'))).toEqual(repository);
});

test('a true conflict changes nothing and is named; --partial does the rest', async () => {
  const project = await createProject({ files: { 'a.txt': numbered(3), 'b.txt': 'b\n' } });
  await turn(project, [edit('a.txt', 'line 2', 'agent'), { shell: 'echo more >> b.txt' }]);
  change(project, 'a.txt', 'agent', 'agent, improved');
  const before = contentsOf(project.root);

  const { code, error } = await project.cli(['undo', '-y']);
  expect([code, error.code]).toEqual([1, 'conflict']);
  expect(error.error).toContain('a.txt (edited since');
  expect(contentsOf(project.root)).toEqual(before);

  expect((await succeeds(project, 'undo', '-y', '--partial')).json.notRestored).toMatchObject([{ path: 'a.txt' }]);
  expect([project.read('a.txt'), project.read('b.txt')]).toEqual(['line 1\nagent, improved\nline 3\n', 'b\n']);
});

test("edits and deletions that the user makes during the turn are not the agent's", async () => {
  const project = await createProject({ files: { 'a.txt': numbered(20), 'mine.txt': 'm', 'theirs.txt': 't' } });
  const mine = (line) => () => change(project, 'a.txt', `line ${line}\n`, `mine ${line}\n`);
  const sed = (line) => ({ shell: `sed 's/^line ${line}$/agent/' a.txt > draft && mv draft a.txt` });
  const receipt = await turn(project, [
    { shell: 'rm theirs.txt' },
    meanwhile(mine(1), sed(4)),
    meanwhile(mine(7), edit('a.txt', 'line 10\n', 'agent\n')),
    meanwhile(mine(13), sed(16)),
    meanwhile(() => rmSync(project.path('mine.txt')), { shell: 'touch a.txt' }),
    meanwhile(mine(19), { text: 'Done.' }),
  ]);
  expect(receipt.files).toEqual([
    { path: 'a.txt', change: 'modified', added: 3, removed: 3 },
    { path: 'theirs.txt', change: 'deleted', added: 0, removed: 1 },
  ]);
  expect((await succeeds(project, 'diff')).stdout).not.toMatch(/^[+-]mine/m);

  await succeeds(project, 'undo', '-y');
  expect(project.read('a.txt')).toBe(numbered(20).replace(/line (1|7|13|19)\n/g, 'mine $1\n'));
  expect(['mine.txt', 'theirs.txt'].map((name) => existsSync(project.path(name)))).toEqual([false, true]);
});

test('what a background command does after its call has returned is left alone', async () => {
  const project = await createProject();
  const command = 'until [ -e go ]; do sleep 0.02; done; echo up > server.txt';
  const receipt = await turn(project, [
    { tool: 'shell', args: { command, background: true } },
    async () => {
      project.write('go', '');
      await expect.poll(() => project.read('server.txt')).toBe('up\n');
      return { text: 'Started.' };
    },
  ]);
  expect(receipt.files).toEqual([]);
});

test('hard links stay linked, and one that a command made is not written through', async () => {
  const project = await createProject({ files: { a: 'a\n', b: 'b\n', c: 'c\n' } });
  linkSync(project.path('a'), project.path('twin'));
  const before = contentsOf(project.root);
  await turn(project, [{ shell: 'echo x >> a; ln -f b c' }]);
  await succeeds(project, 'undo', '-y');
  expect(contentsOf(project.root)).toEqual(before);
  expect(['a', 'b'].map((name) => statSync(project.path(name)).nlink)).toEqual([2, 1]);
});

test('a file tool is covered for ignored files and outside the workspace', async () => {
  const project = await createProject({ files: { '.gitignore': 'build/\n' } });
  const outside = join(project.root, '../outside.txt');
  project.write('build/out.js', 'old\n');
  project.write(outside, 'old\n');
  await turn(project, [
    edit('build/out.js', 'old', 'new'),
    edit(outside, 'old', 'new'),
    { shell: 'echo more >> build/out.js' },
  ]);
  expect((await succeeds(project, 'diff')).stderr).toContain('outside.txt (outside the workspace)');
  await succeeds(project, 'undo', '-y');
  expect([project.read('build/out.js'), project.read(outside)]).toEqual(['old\n', 'old\n']);
});

test('undo n counts turns with changes, tells the model, and can rewind the conversation', async () => {
  const project = await createProject({ files: { 'a.txt': '' } });
  await turn(project, [{ shell: 'echo 1 >> a.txt' }]);
  await turn(project, [{ shell: 'echo 2 >> a.txt' }], { again: true });
  await turn(project, [{ shell: 'echo 3 >> a.txt' }, { text: 'Third answer' }], { again: true });
  await turn(project, [{ text: 'Only talk' }], { again: true });
  const nextRequest = async () => {
    await turn(project, [{ text: 'Fine' }], { again: true });
    return project.server.main.at(-1).raw;
  };

  expect((await succeeds(project, 'undo', '2', '-y', '--rewind')).json).toMatchObject({ turns: [2, 3], rewound: true });
  expect(project.read('a.txt')).toBe('1\n');
  expect((await succeeds(project, 'checkpoints')).json.map(({ n, turn, state }) => [n, turn, state])).toEqual([
    [null, 3, 'undone'],
    [null, 2, 'undone'],
    [1, 1, 'saved'],
  ]);
  await succeeds(project, 'redo', '-y');
  await succeeds(project, 'undo', '-y');
  expect(project.read('a.txt')).toBe('1\n2\n');
  expect(await nextRequest()).toMatch(/Third answer.*The user undid your file changes from turn 3: a.txt/);

  await succeeds(project, 'undo', '-y', '--rewind');
  expect(await nextRequest()).not.toMatch(/echo 2|Third answer|undid/);
  expect((await project.cli(['undo', 'two', '-y'])).error.code).toBe('usage');
});

test('two conversations at once each undo only their own changes', async () => {
  const project = await createProject({ files: { 'a.txt': numbered(9) } });
  let second = { id: '' };
  const first = await turn(project, [
    { shell: 'echo first >> a.txt' },
    async () => {
      second = await turn(project, [{ shell: 'echo second > b.txt' }, edit('a.txt', 'line 1', 'second')]);
      return { shell: 'echo first > c.txt' };
    },
  ]);
  await succeeds(project, 'undo', '-y', '--id', first.id);
  expect(Object.keys(contentsOf(project.root))).toEqual(['a.txt', 'b.txt']);
  expect(project.read('a.txt')).toBe(numbered(9).replace('line 1', 'second'));
  await succeeds(project, 'undo', '-y', '--id', second.id);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('on a terminal it lists, asks, and keeps an edit made while the question was open', async () => {
  const project = await createProject({ files: { 'a.txt': numbered(9) } });
  await turn(project, [edit('a.txt', 'line 2', 'agent \x1b[31m')]);
  const diff = openTerminal(project, ['diff']);
  await diff.done;
  expect(diff.text()).toMatch(/-line 2\n\+agent .\[31m/);

  const stale = openTerminal(project, ['undo']);
  await stale.shows(/restore +a.txt/);
  appendFileSync(project.path('a.txt'), 'typed meanwhile\n');
  await stale.answer('Undo turn 1?', 'y');
  expect((await stale.done).code).toBe(1);
  expect(stale.text()).toContain('Files changed while the question was open');

  const fresh = openTerminal(project, ['undo']);
  await fresh.answer('Undo turn 1?', 'y');
  expect((await fresh.done).code).toBe(0);
  expect(project.read('a.txt')).toBe(`${numbered(9)}typed meanwhile\n`);
});
