import { once } from 'node:events';
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { release } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchShell, uniqueSleep } from '../shell/support.mjs';

const CONNECT = `const to = JSON.parse(process.argv[2]);
require('net').connect(to).on('data', (text) => console.log(String(text))).on('error', (e) => console.log(e.code));`;
const SERVE = `const server = require('net').createServer((socket) => socket.end('hello'));
server.listen(JSON.parse(process.argv[2]), () => require('fs').writeFileSync('/tmp/up', ''));`;
const NET_FILES = { 'project/connect.cjs': CONNECT, 'project/serve.cjs': SERVE };
const connect = (to) => `node connect.cjs '${JSON.stringify(to)}'`;
const UP = 'until [ -f /tmp/up ]; do sleep 0.02; done';

async function listen(where) {
  const server = createServer((socket) => socket.end('hello')).listen(where);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

describe('files', () => {
  test('only the workspace and a private /tmp can be written', async () => {
    const { run, path, read } = scratchShell({ files: { 'other/a': 'mine' } });
    expect((await run(`echo 1 > a && echo 2 > /tmp/b && echo 3 > ${path('beside')}`)).exitCode).toBe(0);
    expect(read('project/a')).toBe('1\n');
    expect(existsSync(path('beside'))).toBe(false);
    expect((await run('cat /tmp/b', { mode: 'auto' })).output).toBe('2\n');
    for (const command of ['touch ~/a', 'ln -s ~ link && touch link/a', 'ln ~/.gitconfig hard || touch ~/a']) {
      expect(await run(command)).toMatchObject({ exitCode: 1, notes: [expect.stringContaining('outside: true')] });
    }
    expect(existsSync(path('project/hard'))).toBe(false);
    expect((await run('touch ~/a', { needs: ['outside'] })).exitCode).toBe(0);
  });

  test('plan mode changes nothing, whatever the command needs', async () => {
    const { run, host } = scratchShell({ files: { 'project/a': 'mine' } });
    for (const command of [`node -e "fs.writeFileSync('a', '')"`, 'cat > b <<END\nx\nEND', 'git tag x']) {
      const { exitCode, notes } = await run(command, { mode: 'plan', needs: ['git'] });
      expect(exitCode).not.toBe(0);
      expect(notes[0]).toContain('plan mode');
    }
    expect((await run('sort <<< "$(cat a)" > /tmp/a; cat /tmp/a', { mode: 'plan' })).output).toBe('mine\n');
    expect(host('git status --porcelain; git tag')).toBe('');
  });

  test('what runs code later cannot be changed, moved or deleted', async () => {
    const files = { 'project/.envrc': 'mine', 'project/.husky/pre-commit': 'mine' };
    const { run, read } = scratchShell({ files, before: 'git init -q libs/nested' });
    for (const command of [
      'echo x >> .git/config',
      'touch .git/hooks/pre-commit',
      'mv .git moved',
      'touch .devstation/config.json',
      'echo x > .envrc',
      'rm .envrc',
      'rm -r .husky',
      'echo x >> libs/nested/.git/config',
    ]) {
      expect((await run(command, { mode: 'auto' })).exitCode, command).not.toBe(0);
    }
    expect(read('project/.envrc') + read('project/.husky/pre-commit')).toBe('minemine');
  });

  test('a protected name that was free stays free, and nothing is left in the project', async () => {
    const { run, path, read } = scratchShell({ git: false });
    const { notes } = await run('echo code > .envrc; git init -q; chmod 500 .git; touch kept');
    expect(readdirSync(path('project')).sort()).toEqual(['.devstation', 'kept']);
    expect(notes).toHaveLength(2);
    expect(read(`project/${/moved to (\S+)\. /.exec(notes[1])[1]}/.envrc`)).toBe('code\n');
    await run('git init -q', { needs: ['git'] });
    expect((await run('git status && touch .git/x')).notes[0]).toContain('read-only');
  });

  test('a protected link keeps its target, and one aimed at hidden files shows nothing', async () => {
    const files = { 'project/env.sh': 'mine', 'home/.ssh/keys/id': 'secret' };
    const { run, path, read } = scratchShell({ files, before: 'ln -s env.sh .envrc; ln -s ~/.ssh/keys .vscode' });
    expect((await run('echo x > env.sh; cat .vscode/id; rm .envrc; echo x > .envrc')).output).not.toContain('secret');
    expect(readlinkSync(path('project/.envrc'))).toBe('env.sh');
    expect(read('project/env.sh')).toBe('mine');
  });

  test('files that the user makes or replaces later are guarded too', async () => {
    const { run, host, read } = scratchShell({ files: { 'project/.envrc': 'old' } });
    const { sleep, count } = uniqueSleep();
    await run(`${sleep} &`);
    await run('echo mine > .mcp.json; echo secret > ~/.netrc', { needs: ['outside'] });
    expect((await run('cat ~/.netrc; echo x > .mcp.json')).output).not.toContain('secret');
    await expect.poll(count).toBe(1);

    host('echo new > next; mv next .envrc');
    expect((await run('echo x > .envrc')).notes[0]).toContain('background jobs ended');
    expect(read('project/.envrc') + read('project/.mcp.json')).toBe('new\nmine\n');
    expect(count()).toBe(0);
  });

  test('credentials are hidden; skills and the npm registry are not', async () => {
    const secrets = ['.ssh/id_ed25519', '.aws/credentials', '.cargo/credentials.toml', '.devstation/credentials.json'];
    const files = {
      ...Object.fromEntries(secrets.map((name) => [`home/${name}`, 'secret'])),
      'home/.npmrc': 'registry=https://registry.example/\n//registry.example/:_authToken=secret\n',
      'home/.devstation/skills/a/SKILL.md': 'skill',
    };
    const { run } = scratchShell({ files, before: 'ln -s /dev/null ~/.bash_history' });
    expect((await run('grep -rs secret ~; echo > /dev/null')).output).toBe('');
    expect((await run('cat ~/.npmrc ~/.devstation/skills/a/SKILL.md')).output).toBe(
      'registry=https://registry.example/\nskill',
    );
  });

  test('with the home folder as the workspace, its start-up files, keys and caches stay safe', async () => {
    const files = { 'home/.bashrc': 'mine', 'home/.ssh/id': 'secret', 'home/.local/bin/a': '', 'home/.npm/a': 'mine' };
    const { run, read, path } = scratchShell({ files, root: 'home' });
    const { output } = await run(
      'echo 1 > notes; echo x > .bashrc; echo x > .zshrc; mv .local moved; echo x > .npm/a; cat .ssh/id; seq 5000',
    );
    expect(output).not.toContain('secret');
    expect([read('home/notes'), read('home/.bashrc'), read('home/.npm/a')]).toEqual(['1\n', 'mine', 'mine']);
    expect(['home/.zshrc', 'home/moved'].filter((name) => existsSync(path(name)))).toEqual([]);
    expect((await run('tail -1 .devstation/sessions/abc123/output/1.log')).output).toBe('5000\n');
  });

  test('caches show what the user has, take writes, and keep them from the real ones', async () => {
    const { run, read } = scratchShell({ files: { 'home/.cache/tool/a': 'mine' } });
    expect((await run('cat ~/.cache/tool/a; echo new > ~/.cache/tool/a', { needs: ['network'] })).output).toBe('mine');
    expect((await run('cat ~/.cache/tool/a')).output).toBe('new\n');
    expect(read('home/.cache/tool/a')).toBe('mine');
  });

  test('a workspace inside a cache folder is really written', async () => {
    const { run, read } = scratchShell({ files: { 'home/.cache/work/a': '' }, root: 'home/.cache/work' });
    await run('echo 1 > a');
    expect(read('home/.cache/work/a')).toBe('1\n');
  });
});

describe('git', () => {
  test('an approved command can commit, but never change hooks or settings, also after git replaced them', async () => {
    const { run, host, path } = scratchShell();
    const git = { needs: ['git'] };
    expect((await run('touch a; git add a')).notes[0]).toContain('.git');
    expect((await run('git add a && git commit -qm Second', git)).exitCode).toBe(0);
    host('git config user.name Other');
    for (const command of ['git config core.pager x', 'echo x >> .git/config', 'touch .git/hooks/a', 'mv .git b']) {
      expect(await run(command, git), command).toMatchObject({ notes: [expect.stringContaining('outside: true')] });
    }
    await run('echo ../elsewhere > .git/commondir', git);
    expect(existsSync(path('project/.git/commondir'))).toBe(false);
    expect(host('git log --format=%s; git config user.name')).toBe('Second\nStart\nOther\n');
  });

  test('a worktree reads its repository, and writes to it only when approved', async () => {
    const root = 'home/.devstation/worktrees/a';
    const { run, host } = scratchShell({ root, before: `git worktree add -q ../${root}` });
    expect((await run('touch a; git status --short')).output).toBe('?? a\n');
    expect((await run('git add a')).exitCode).not.toBe(0);
    expect((await run('git add a && git commit -qm Second', { needs: ['git'] })).exitCode).toBe(0);
    for (const file of ['.git', '$(git rev-parse --git-dir)/commondir', '$(git rev-parse --git-common-dir)/config']) {
      expect((await run(`echo x >> ${file}`, { needs: ['git'] })).exitCode, file).toBe(1);
    }
    expect(host('git log -1 --format=%s a')).toBe('Second\n');
  });

  test.each([
    'git config core.hooksPath tools/hooks',
    'mkdir -p .git/hooks; ln -s ../../tools/hooks/pre-commit .git/hooks',
  ])('hooks in the working tree are read-only after `%s`', async (before) => {
    const { run, read } = scratchShell({ files: { 'project/tools/hooks/pre-commit': 'mine' }, before });
    await run('echo x > tools/hooks/pre-commit; mv tools moved; touch tools/other');
    expect(read('project/tools/hooks/pre-commit') + read('project/tools/other')).toBe('mine');
  });

  test('a .git file cannot make another folder writable', async () => {
    const { run } = scratchShell({ git: false, files: { 'project/.git': 'gitdir: ../home' } });
    expect((await run('touch ~/a', { needs: ['git'] })).exitCode).toBe(1);
  });
});

describe('network', () => {
  test("the host's network is reached only in auto mode or when approved", async () => {
    const { run } = scratchShell({ files: NET_FILES });
    const command = connect({ host: '127.0.0.1', port: (await listen({ host: '127.0.0.1', port: 0 })).address().port });
    for (const mode of ['normal', 'plan']) expect((await run(command, { mode })).output).toBe('ECONNREFUSED\n');
    expect((await run(`${command}; false`)).notes[0]).toContain('no network');
    expect((await run(command, { mode: 'auto' })).output).toBe('hello\n');
    expect((await run(command, { needs: ['network'] })).output).toBe('hello\n');
  });

  test('a background server answers later commands, also in plan mode and after a restart', async () => {
    const { run, write } = scratchShell({ files: NET_FILES });
    const address = { host: '127.0.0.1', port: 4321 };
    await run(`node serve.cjs '${JSON.stringify(address)}' &`);
    await run(UP);
    write('home/.netrc', '');
    for (const options of [{}, { mode: 'plan' }, { needs: ['git'] }]) {
      expect((await run(connect(address), options)).output).toBe('hello\n');
    }
  });

  test("the host's sockets are closed, while a command's own work", async () => {
    const { PATH } = process.env;
    const env = (path) => ({ PATH: `${PATH}:${path('linked/bin')}` });
    const { run, path } = scratchShell({
      files: NET_FILES,
      env,
      before: 'mkdir -p ../tools/bin; ln -s tools ../linked',
    });
    const sockets = [path('a.sock'), path('home/a.sock'), path('project/a.sock'), path('linked/a.sock')];
    for (const socket of sockets) await listen(socket);
    const command = sockets.map((socket) => connect({ path: socket })).join('; ');
    expect((await run(command, { needs: ['outside'] })).output).toBe('hello\n'.repeat(4));
    for (const mode of ['normal', 'auto']) expect((await run(command, { mode })).output).toMatch(/^(E[A-Z]+\n){4}$/);

    await listen(path('home/later.sock'));
    await expect.poll(async () => (await run(connect({ path: path('home/later.sock') }))).output).toMatch(/^E/);
    const own = `node serve.cjs '"/tmp/own.sock"' & ${UP}; ${connect({ path: '/tmp/own.sock' })}`;
    expect((await run(own)).output).toBe('hello\n');
  });

  const hasScopes = release().localeCompare('6.12', 'en', { numeric: true }) >= 0;
  test.for(hasScopes ? ['normal', 'auto'] : ['normal'])('abstract sockets are closed in %s mode', async (mode) => {
    const { run } = scratchShell({ files: NET_FILES });
    const path = `\0devstation-test-${process.pid}-${mode}`;
    await listen(path);
    expect((await run(connect({ path }), { needs: ['outside'] })).output).toBe('hello\n');
    expect((await run(connect({ path }), { mode })).output).toMatch(/^E[A-Z]+\n$/);
  });
});

describe('processes', () => {
  test('a command has no privileges, no descriptors of ours, and no sight of other processes', async () => {
    const { run } = scratchShell();
    expect((await run('grep -E "^(CapEff|CapBnd|NoNewPrivs)" /proc/self/status')).output).toMatch(
      /^(Cap.*\t0+\n){2}No.*1\n$/,
    );
    expect((await run('ls /proc/self/fd')).output).toBe('0\n1\n2\n3\n');
    expect((await run('cd /proc/self/fd; echo *')).output).toBe('0 1 2 3\n');
    expect((await run('readlink /proc/[0-9]*/exe')).output).not.toContain('node');
    expect((await run('cat /proc/1/environ || echo > /proc/1/fd/1 || echo > /proc/1/mem')).exitCode).toBe(1);
  });

  test('the shell goes on after a command kills all that it can', async () => {
    const { run, shell } = scratchShell();
    // Only ever inside the sandbox's own process namespace.
    expect(await shell.sandbox()).toEqual({ active: true });
    expect((await run('kill -9 1; kill -9 -1; exit 0')).exitCode).toBe(137);
    expect((await run("trap 'kill 0' EXIT; echo done")).output).toBe('done\n');
    expect(await run('echo next')).toMatchObject({ exitCode: 0, output: 'next\n' });
  });
});

describe('where it cannot start', () => {
  test('a missing bubblewrap is named, and one in the workspace is never run', async () => {
    const files = { 'project/bin/bwrap': '#!/bin/sh\n: > "$0.ran"' };
    const { shell, path } = scratchShell({ files, git: false, env: (path) => ({ PATH: path('project/bin') }) });
    expect(await shell.sandbox()).toMatchObject({
      active: false,
      fix: expect.stringContaining('apt install bubblewrap'),
    });
    expect(existsSync(path('project/bin/bwrap.ran'))).toBe(false);
  });

  test("a refusal is passed on in bubblewrap's words", async () => {
    const files = { 'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' };
    const { shell } = scratchShell({ files, env: (path) => ({ PATH: `${path('bin')}:/usr/bin` }) });
    expect(await shell.sandbox()).toMatchObject({ active: false, reason: expect.stringContaining('uid map') });
  });

  test('where namespaces cannot be shared, it still confines, and caches move', async () => {
    const files = { 'bin/nsenter': '#!/bin/sh\nexit 1', 'home/.cache/a': 'mine' };
    const { run, read } = scratchShell({ files, env: (path) => ({ PATH: `${path('bin')}:/usr/bin` }) });
    const command = 'mkdir -p $XDG_CACHE_HOME && echo new > $XDG_CACHE_HOME/a && ! touch ~/.cache/a 2>/dev/null';
    expect((await run(`${command} && readlink /proc/self/ns/net`)).output).toMatch(/^net:/);
    expect((await run('readlink /proc/self/ns/net')).output.trim()).not.toBe(readlinkSync('/proc/self/ns/net'));
    expect(read('home/.cache/a')).toBe('mine');
  });
});
