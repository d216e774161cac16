import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { read, write } from '../support/calls.mjs';
import { scratchFolder } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { commit, converse, FILES, repository, script, stateOf, worktreeOf } from './support.mjs';

test('a worktree conversation leaves a dirty checkout alone, and is managed from it', async () => {
  const project = await repository();
  project.write('a.txt', 'mine\n');
  const before = stateOf(project);
  const tree = await converse(project);
  expect(tree.read('a.txt')).toBe('agent\n');
  expect(tree.git('branch', '--show-current').trim()).toBe(tree.branch);

  const [sessions, status, diff] = await Promise.all(['sessions', 'status', 'diff'].map((name) => project.cli([name])));
  expect(sessions.json[0]).toMatchObject({ branch: tree.branch, change: { files: 1, added: 1, removed: 1 } });
  expect(status.json.branch).toBe(tree.branch);
  expect(diff.stdout).toContain('-one\n+agent');

  project.server.load([write('c.txt', 'more\n')]);
  await project.cli(['resume', tree.id, 'Add more']);
  expect(tree.read('c.txt')).toBe('more\n');
  await project.cli(['undo', '2', '-y']);
  expect(tree.git('status', '--short')).toBe('');
  expect(stateOf(project)).toBe(before);
});

test("the main checkout's copy of a file is outside the workspace", async () => {
  const project = await repository();
  const sneak = {
    shell: `node -e 'fs.writeFileSync(Buffer.from("${Buffer.from(project.path('b.txt')).toString('hex')}", "hex"), "x")'`,
  };
  const { code, json } = await project.run(
    [{ shell: 'git status -sb' }, sneak, write(project.path('c.txt'), 'x')],
    '--worktree',
  );
  expect(code).toBe(10);
  expect(project.read('b.txt')).toBe('two\n');
  expect(existsSync(project.path('c.txt'))).toBe(false);
  // Where no sandbox can start, the command asks already.
  if (json.approval.tool === 'write') expect(json.approval.reason).toContain('outside the workspace');
  expect(project.results()[0].text).toContain(`devstation/${json.id}`);
  const reading = await project.run([read(project.path('a.txt'))], '--worktree');
  expect(reading.json.approval.reason).toContain('outside the workspace');
});

test("the project's set-up waits for trust, then copies ignored files and runs once", async () => {
  const config = {
    worktree: true,
    worktreeSetup: 'cat deps/x.js >> ready.log',
    worktreeCopy: ['deps/', 'k*.log', 'own.txt'],
  };
  const project = await repository({ files: { ...FILES, '.devstation/config.json': JSON.stringify(config) } });
  for (const name of ['deps/x.js', 'key.log', 'other.log', 'own.txt']) project.write(name, name);
  const first = worktreeOf(project, (await project.run([])).json.id);
  expect(readdirSync(first.root)).not.toContain('deps');
  expect(JSON.stringify(project.events(first.id))).toContain('waits for `devstation trust`');

  await project.cli(['trust', '-y']);
  const tree = worktreeOf(project, (await project.run([])).json.id);
  await project.cli(['resume', tree.id, 'Once more']);
  expect(tree.read('ready.log')).toBe('deps/x.js');
  expect(readdirSync(tree.root).filter((name) => /^(key|o)/.test(name))).toEqual(['key.log']);
  expect((await project.run([], '--no-worktree')).json.branch).toBeUndefined();
});

test('without git, a repository or a commit, the cause is named and nothing is left', async () => {
  const project = await repository({ git: false });
  const attempt = async (env = {}) => (await project.cli(['run', 'Do it', '--worktree'], { env })).error.code;
  expect(await attempt()).toBe('no-repository');
  project.git('init', '-q');
  expect(await attempt()).toBe('no-commits');
  expect(await attempt({ PATH: scratchFolder() })).toBe('no-git');
  expect(existsSync(project.path('.devstation'))).toBe(false);
  expect(project.server.requests).toEqual([]);
});

test('a detached HEAD, a branch named devstation and a subfolder all work', async () => {
  const project = await repository({ files: { 'sub/a.txt': 'one\n' } });
  project.git('branch', 'devstation');
  project.git('checkout', '-q', '--detach');
  const { json } = await project.run([write('new.txt', 'x\n')], '--worktree', '-C', 'sub');
  expect(json).toMatchObject({ branch: `devstation-${json.id}`, files: [{ path: 'sub/new.txt' }] });
  expect((await project.cli(['merge', '-y'])).error.code).toBe('no-base');
  expect((await project.cli(['merge', '-y', '--base', 'main', '-m', 'Add'])).code).toBe(0);
  expect(project.git('show', 'main:sub/new.txt')).toBe('x\n');
});

test('a worktree removed by hand is made again with its commits, and a moved checkout finds its own', async () => {
  const project = await repository();
  const tree = await converse(project);
  commit(tree, { 'kept.txt': 'kept\n' });
  rmSync(tree.root, { recursive: true });
  expect((await project.cli(['sessions'])).json[0].change).toBeNull();
  expect((await project.cli(['diff'])).stdout).toContain('+agent');
  expect((await project.cli(['delete', '-y'])).error.error).toContain('1 unmerged commit');
  project.server.load([read('kept.txt')]);
  expect((await project.cli(['resume', tree.id, 'Look again'])).code).toBe(0);
  expect(project.results().at(-1).text).toContain('kept');

  const cwd = join(project.home, 'moved');
  renameSync(project.root, cwd);
  expect((await project.cli(['sessions'], { cwd })).json[0].change.files).toBe(1);
});

test('delete keeps unmerged work unless that loss is confirmed', async () => {
  const project = await repository();
  const tree = await converse(project, { 'notes.log': 'ignored, but written by the agent' });
  expect((await project.cli(['delete', '-y'])).error).toMatchObject({
    code: 'unmerged',
    error: expect.stringContaining('notes.log'),
  });
  tree.write('a.txt', 'x\n');
  expect((await project.cli(['delete', '-y'])).error.error).toContain('a.txt');
  tree.git('commit', '-qam', 'Change');
  const declined = openTerminal(project, ['delete']);
  await declined.answer('lose that work', 'n');
  await declined.done;
  expect([tree.read('a.txt'), tree.read('notes.log')]).toEqual(['x\n', 'ignored, but written by the agent']);

  const terminal = openTerminal(project, ['delete']);
  await terminal.shows('You would lose 1 unmerged commit and uncommitted changes in notes.log');
  await terminal.answer('lose that work', 'y');
  expect((await terminal.done).code).toBe(0);
  expect(existsSync(tree.root)).toBe(false);
  expect(project.git('branch', '--list', 'devstation/*') + project.git('worktree', 'list')).not.toContain(tree.id);
});

test('a journal that came with a clone reaches no branch, folder or other project', async () => {
  const project = await repository();
  const tree = await converse(project);
  const other = await repository();
  const journal = project.read(project.journalPath());
  const env = { HOME: project.home };
  other.write(other.journalPath(tree.id), journal);
  expect((await other.cli(['delete', '-y', '--discard'], { env })).error.code).toBe('foreign-worktree');
  other.write(other.journalPath(tree.id), journal.replaceAll(`"branch":"${tree.branch}"`, '"branch":"main"'));
  expect((await other.cli(['delete', '-y', '--discard'], { env })).error.code).toBe('damaged');
  expect(tree.read('a.txt')).toBe('agent\n');
});

test("no hook runs, and a filter in the repository's config waits for trust", async () => {
  const project = await repository({ files: { ...FILES, '.gitattributes': '*.txt filter=odd\n' } });
  script(project, '.git/hooks/post-checkout', `touch ${project.home}/ran`);
  await converse(project, { 'new.md': 'x' });
  project.git('config', 'filter.odd.smudge', `touch ${project.home}/ran; cat`);
  expect((await project.run([], '--worktree')).error.code).toBe('untrusted');
  expect(existsSync(join(project.home, 'ran'))).toBe(false);
});

test('a fork gets a worktree of its own with the same work', async () => {
  const project = await repository();
  const tree = await converse(project);
  commit(tree, { 'c.txt': 'committed\n' });
  tree.write('d.txt', 'untracked\n');
  const copy = worktreeOf(project, (await project.cli(['fork'])).json.id);
  expect(copy.git('status', '--short')).toBe(tree.git('status', '--short'));
  await project.cli(['undo', '-y', '--id', copy.id]);
  expect([copy.read('a.txt'), copy.read('c.txt'), tree.read('a.txt')]).toEqual(['one\n', 'committed\n', 'agent\n']);
});

test('in the session, the rule shows the branch, and ! and @ use the worktree', async () => {
  const project = await repository();
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  terminal.send('/new --worktree');
  await terminal.shows(/on devstation\/\w+/);
  const tree = worktreeOf(project, project.ids()[0]);
  terminal.send('!echo inside > a.txt');
  await expect.poll(() => tree.read('a.txt')).toBe('inside\n');
  await expect.poll(() => project.events().at(-1).type).toBe('user.command');
  terminal.send('Explain @a.txt please');
  await terminal.shows('The script has ended');
  expect(project.server.requests[0].body.messages.at(-1).content).toContain('inside');

  terminal.send('/new --worktree');
  await expect.poll(() => project.ids().length).toBe(2);
  terminal.send('/exit');
  await terminal.done;
  expect(project.ids(), 'an unused worktree leaves no trace').toEqual([tree.id]);
  expect(project.git('branch', '--list', 'devstation/*').trim()).toBe(`+ ${tree.branch}`);
});

test("a worktree has the project's uncommitted, trusted skill and instructions, and may read its own long output", async () => {
  const project = await repository();
  project.write('CLAUDE.local.md', 'Prefer tabs.');
  project.write(
    '.devstation/skills/ship.md',
    '---\ndescription: Ship it\nallowed-tools: Bash(git tag:*)\n---\nTag it.',
  );
  await project.cli(['trust', '-y']);
  const readLog = () => read(project.path(`.devstation/sessions/${project.ids()[0]}/output/1.log`));
  project.server.load([{ shell: 'git tag v1' }, { shell: 'seq 1 50000' }, readLog]);
  const { code, stderr } = await project.cli(['run', '/ship', '--worktree']);
  expect(code, stderr).toBe(0);
  expect(project.git('tag')).toBe('v1\n');
  expect(project.server.requests[0].raw).toContain('Prefer tabs.');
  expect(project.results().at(-1).text).toContain('1\n');
  expect(project.results().at(-1).isError).toBeFalsy();
});
