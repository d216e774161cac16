import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseRepository } from '../../src/workspace/github/address.ts';
import { write } from '../support/calls.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { BASIC, startGitHub, TOKEN } from './github-server.mjs';
import { commit, FILES, repository, script, worktreeOf } from './support.mjs';

const TITLE = 'Add c; $(touch owned) "quoted"';
const TASK = [write('c.txt', 'new\n'), { text: 'Done.' }, { text: `${TITLE}\n\nIt was missing.` }];

/** `repo` is typed in an empty folder. The project stands for a colleague's checkout. */
async function setUp(facts = {}, files = FILES) {
  const project = await repository({ files });
  const github = await startGitHub(project, facts);
  const cwd = join(project.home, 'desk');
  mkdirSync(cwd);
  const cli = (args, env = {}) => project.cli(args, { cwd, env });
  const repo = (steps, ...flags) => {
    project.server.load(steps);
    return cli(['repo', 'acme/widget', 'Add c', ...flags]);
  };
  return { project, github, cwd, cli, repo, clone: join(cwd, '.devstation/repos/acme/widget') };
}

test('-y stops at the question, answer opens the pull request, and a later resume updates it', async () => {
  const { project, github, cli, repo } = await setUp();
  const { code, json } = await repo(TASK, '-y', '--draft');
  expect(code).toBe(10);
  expect(json.approval).toMatchObject({
    critical: true,
    description: `${TITLE}\n\nIt was missing.`,
    diff: expect.stringContaining('+new'),
  });
  expect((await cli(['resume', '-y'])).code).toBe(10);
  expect((await cli(['answer', 'no'])).code).toBe(0);
  expect(github.git(['branch'])).toBe('* main');
  expect((await cli(['resume', '--check', 'true'])).code).toBe(10);

  expect((await cli(['answer', 'yes'])).json.pullRequest.number).toBe(1);
  expect(project.server.requests).toHaveLength(TASK.length);
  const pull = {
    title: TITLE,
    body: 'It was missing.',
    head: `acme:${json.branch}`,
    base: 'main',
    draft: true,
    number: 1,
  };
  expect(github.pulls).toEqual([pull]);

  project.server.load([write('d.txt', 'more\n'), { text: 'Done.' }, { text: 'Add d' }]);
  expect((await cli(['resume', json.id, 'Add d too', '--open-pr'])).code).toBe(0);
  expect(github.pulls).toEqual([pull]);
  expect(github.git(['log', '--format=%s', json.branch])).toBe(`Add d\n${TITLE}\nStart`);

  github.pulls[0].closed = true;
  project.server.load([write('e.txt', 'again\n')]);
  expect((await cli(['send', json.id, 'Add e'])).json.approval.reason).toContain('opens a draft pull request');
  expect((await cli(['resume', '--open-pr'])).json.pullRequest.number).toBe(2);
  expect((await cli(['delete', '-y'])).json.deleted, 'pushed work is not lost').toBe(true);
});

test("the token from gh reaches no file, command line, model or hook, and the clone's settings do nothing", async () => {
  const hooks = { turnEnd: [{ command: 'touch "$HOME/ran"', outside: true }] };
  const settings = JSON.stringify({ hooks, sandbox: false, worktreeSetup: 'touch "$HOME/ran"' });
  const { project, github, cli, repo, clone } = await setUp({}, { ...FILES, '.devstation/config.json': settings });
  const { json: first } = await repo([{ text: 'Nothing to do.' }], '--open-pr');
  expect([first.outcome, first.pullRequest, github.pulls]).toEqual(['done', undefined, []]);

  commit(project, { 'later.txt': 'x' });
  project.git('push', '-q', github.folderOf('acme/widget'), 'main');
  for (const hook of ['pre-push', 'reference-transaction', 'post-checkout', 'pre-commit']) {
    script(project, join(clone, '.git/hooks', hook), 'env > "$HOME/ran"');
  }
  const bin = join(project.home, 'bin');
  script(project, join(bin, 'gh'), `printf %s%s ${TOKEN.slice(0, 9)} ${TOKEN.slice(9)}`);
  const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  script(project, join(bin, 'git'), `echo "$@" >> "$HOME/arguments" 2>/dev/null; exec ${realGit} "$@"`);
  project.server.load([{ shell: 'env; git config --list' }, ...TASK]);
  const env = { GITHUB_TOKEN: '', PATH: `${bin}:${project.env.PATH}` };
  const { json, stdout, stderr } = await cli(
    ['repo', `${github.url}/acme/old-name.git`, 'Add c', '-y', '--open-pr'],
    env,
  );
  expect(github.git(['ls-tree', '--name-only', json.branch])).toContain('c.txt\nlater.txt');

  expect(project.read(join(project.home, 'arguments'))).toContain(' push ');
  expect(spawnSync('grep', ['-rlF', '-e', TOKEN, '-e', BASIC, dirname(project.home)]).stdout.toString()).toBe('');
  expect([stdout, stderr, ...project.server.requests.map(({ raw }) => raw)].join()).not.toMatch(
    new RegExp(`${TOKEN}|${BASIC}`),
  );
  expect(existsSync(join(project.home, 'ran'))).toBe(false);

  project.git('-C', clone, 'config', 'http.proxy', github.url);
  expect((await repo(TASK)).error).toMatchObject({ code: 'untrusted', error: expect.stringContaining('http.proxy') });
});

test('what would stop the pull request is found before anything is spent', async () => {
  const facts = {};
  const { project, github, cwd, cli } = await setUp(facts);
  const bin = join(project.home, 'bin');
  script(project, join(bin, 'gh'), 'exit 1');
  const attempt = async (name, env = {}, ...flags) => {
    const { code, error } = await cli(['repo', name, 'Add c', '-y', '--open-pr', ...flags], {
      PATH: `${bin}:${project.env.PATH}`,
      ...env,
    });
    return `${code} ${error.code}`;
  };
  expect(await attempt('acme/widget', { GITHUB_TOKEN: '' })).toBe('2 auth');
  expect(await attempt(`${github.url}/acme/widget`, { GITHUB_SERVER_URL: project.server.url })).toBe('2 auth');
  expect(github.requests, "another server's token").toEqual([]);
  expect(await attempt('acme/widget', { GITHUB_TOKEN: '', GH_TOKEN: 'ghp_expired_long_ago' })).toBe('2 auth');
  expect(await attempt('acme/missing')).toBe('1 not-found');
  Object.assign(facts, { archived: true });
  expect(await attempt('acme/widget')).toBe('1 closed');
  Object.assign(facts, { archived: false, permissions: { admin: false, pull: true, push: false } });
  expect(await attempt('acme/widget')).toBe('1 no-push');
  expect(existsSync(join(cwd, '.devstation'))).toBe(false);
  github.git(['update-ref', '-d', 'refs/heads/main']);
  expect(await attempt('acme/widget', {}, '--fork')).toBe('1 no-base');
  expect(project.server.requests).toEqual([]);
});

test('on a terminal it offers a fork, shows the change, and takes a correction before the yes', async () => {
  const { project, github, cwd } = await setUp({ permissions: { admin: false, pull: true, push: false } });
  project.server.load([...TASK, write('d.txt', 'more\n'), { text: 'Done.' }, { text: 'Add c and d' }]);
  const terminal = openTerminal(project, ['repo', 'acme/widget', 'Add c', '-y'], { cwd });
  await terminal.answer('from a fork?', 'y');
  await terminal.shows(/\+new[\s\S]*touch owned[\s\S]*It was missing[\s\S]*Critical: pushes .* your fork/);
  await terminal.answer('Allow this?', 'down', 'enter');
  await terminal.answer('What should it do instead?');
  terminal.send('Add d too');
  await terminal.shows('Add c and d');
  expect(github.requests.join()).not.toContain('forks');
  await terminal.answer('Allow this?', 'up', 'enter');
  expect((await terminal.done).code).toBe(0);
  expect(terminal.text()).toContain(`${github.url}/acme/widget/pull/1`);
  expect(github.pulls).toMatchObject([{ title: 'Add c and d', head: expect.stringMatching(/^me:devstation\//) }]);
});

test('a kill between push and pull request is mended by resume, also when one exists by then', async () => {
  const { project, github, cwd, cli } = await setUp();
  project.server.load(TASK);
  github.beforePull = () => new Promise(() => doomed.child.kill('SIGKILL'));
  const doomed = project.start(['repo', 'acme/widget', 'Add c', '--open-pr'], { cwd });
  await doomed.done;
  expect((await cli(['resume'])).code, 'a yes in the journal is not taken on trust').toBe(10);
  github.beforePull = (pull) => github.pulls.push({ ...pull, number: 7 });
  const { json } = await cli(['resume', '--open-pr']);
  expect(json.pullRequest.number).toBe(7);
  expect(github.pulls).toHaveLength(1);
  expect(github.git(['rev-list', '--count', json.branch])).toBe('2');
  expect(project.server.requests).toHaveLength(TASK.length);
});

test("a rejected push loses nothing, and a colleague's commit is never forced away", async () => {
  const { project, github, cli, repo } = await setUp();
  const remote = github.folderOf('acme/widget');
  script(
    project,
    join(remote, 'hooks/pre-receive'),
    'test -e refused || { touch refused; echo Branch rules; exit 1; }',
  );
  const { json, error } = await repo(TASK, '--open-pr');
  expect(error).toMatchObject({ code: 'push-rejected', error: expect.stringContaining('Branch rules') });
  expect((await cli(['resume', '--open-pr'])).code).toBe(0);

  project.git('pull', '-q', remote, json.branch);
  commit(project, { 'b.txt': 'theirs\n' }, 'Theirs');
  project.git('push', '-q', remote, `HEAD:${json.branch}`);
  worktreeOf(project, json.id).write('c.txt', 'edited by hand\n');
  project.server.load([{ text: 'Edit c' }, { text: 'Edit c' }]);
  expect((await cli(['resume', '--open-pr'])).error.error).toContain(`devstation rebase ${json.id}`);
  expect((await cli(['rebase', '-y'])).code).toBe(0);
  expect((await cli(['resume', '--open-pr'])).code).toBe(0);
  expect(github.git(['log', '--format=%s', json.branch])).toBe(`Edit c\nTheirs\n${TITLE}\nStart`);
});

test('of several tries, only the best becomes a pull request', async () => {
  const { github, repo } = await setUp();
  const step = ({ body }) =>
    body.tools?.length && !body.messages.some(({ role }) => role === 'assistant')
      ? write('c.txt', body.model === 'short' ? 'c\n' : 'c\nc\n')
      : { text: 'Add c' };
  const { json } = await repo(
    Array(5).fill(step),
    '--tries',
    '2',
    '--model',
    'long,short',
    '--check',
    'true',
    '--open-pr',
  );
  expect(github.pulls).toMatchObject([{ head: `acme:${json.tries[1].branch}` }]);
});

test('a repository is named in any usual way, and nothing else passes', () => {
  const host = 'github.example.com';
  const forms = [
    'acme/widget.git',
    `https://${host}/acme/widget/pull/3?x#y`,
    `git@${host}:acme/widget.git`,
    `${host}/acme/widget/`,
  ];
  for (const form of forms) expect(parseRepository(form).repository).toBe('acme/widget');
  expect(parseRepository(forms[1]).server).toEqual({
    web: `https://${host}`,
    api: `https://${host}/api/v3`,
    isOwn: false,
  });
  for (const form of ['widget', '../x', 'acme/..', '-x/y', 'a/b/c', 'a/b;id', 'file:///a/b', 'acme/.git']) {
    expect(() => parseRepository(form), form).toThrow('owner/name');
  }
});
