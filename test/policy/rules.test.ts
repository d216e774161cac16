import { describe, expect, test } from 'vitest';
import { judge } from '../../src/policy/judge.ts';
import { contextWith, HOME, judgeCommand, MODES, ROOT } from './support.mjs';

describe('allow rules', () => {
  test.each([
    ['npm install', 'npm install left-pad', 'allow'],
    ['npm install', 'timeout 60 npm install 2>&1 | tail -5 > install.log', 'allow'],
    ['npm install', 'cd web && CI=1 npm install', 'allow'],
    ['npm install', 'npm install-test', 'ask'],
    ['npm install', 'npm install -g left-pad', 'ask'],
    ['npm install -g', 'npm install -g left-pad', 'allow'],
    ['npm install', './npm install', 'ask'],
    ['npm install', 'PATH=. npm install', 'ask'],
    ['npm install', 'npm install > ../log', 'ask'],
    ['git push', 'git -c core.sshCommand=./x push', 'ask'],
    ['git', 'git -c core.sshCommand=./x push', 'ask'],
    ['git push', 'git push --receive-pack=./x', 'ask'],
    ['  NPM_TOKEN=x   npm "ci" ', 'NPM_TOKEN=x npm ci', 'allow'],
    ['Bash(git add *)', 'git add -A', 'allow'],
    ['Bash(git add *)', 'git commit', 'ask'],
    ['Bash(npm install:*)', 'npm install', 'allow'],
    ['Bash(npm install)', 'npm install', 'allow'],
    ['Bash(npm install)', 'npm install left-pad', 'ask'],
    ['Bash(git * main)', 'git merge main', 'allow'],
    ['Bash', 'git commit', 'allow'],
    ['bash', 'git commit', 'ask'],
    ['', 'git commit', 'ask'],
    ['Task(anything)', 'git commit', 'ask'],
    ['read(~/work/other)', 'cat ../other/a/b.txt', 'allow'],
    ['read(~/work/other)', 'touch ../other/x', 'ask'],
    ['edit(../other/**)', 'cat ../other/x > ../other/y', 'allow'],
  ])('%j on `%s`: %s', (rule, command, decision) => {
    expect(judgeCommand(command, { allow: [rule] }).decision).toBe(decision);
  });

  test.each([
    'ls && touch x',
    'echo a > x',
    'echo $(touch x)',
    'ls `touch x`',
    'ls | xargs touch',
    'find . -name x -exec node {} +',
    'env node x.js',
    'nohup node x.js',
    'echo <<END\n$(node x.js)\nEND',
  ])('with no sandbox, rules for other programs do not cover `%s`', (command) => {
    const allow = ['ls', 'echo', 'find', 'xargs', 'env', 'nohup'];
    expect(judgeCommand(command, { allow, sandboxed: false }).decision).toBe('ask');
  });

  test('a rule for a package runner covers the program that it names, but not what is gated', () => {
    const context = { allow: ['npx vitest', 'npx npm'], sandboxed: false };
    expect(judgeCommand('npx vitest run', context).decision).toBe('allow');
    expect(judgeCommand('npx npm install', context).decision).toBe('ask');
  });

  test('lift neither a critical action nor plan mode', () => {
    const allow = ['*', 'Bash', 'Read', 'Edit', 'outside', 'git push -f', 'read(.env)'];
    for (const command of ['git push -f', 'cat .env', 'rm -rf .', 'sudo ls']) {
      expect(judgeCommand(command, { allow, mode: 'auto' })).toMatchObject({ decision: 'ask', risk: 'critical' });
      expect(judgeCommand(command).grant).toBeUndefined();
    }
    for (const command of ['touch x', 'npm install', 'git commit']) {
      expect(judgeCommand(command, { allow, mode: 'plan' })).toMatchObject({ decision: 'refuse', needs: [] });
    }
    expect(judgeCommand('npm test', { allow, mode: 'plan', sandboxed: false }).decision).toBe('refuse');
  });
});

describe('what one part is given', () => {
  test('does not reach another part unasked', () => {
    expect(judgeCommand('npm install && node x.js', { allow: ['npm install'] })).toMatchObject({
      decision: 'ask',
      reason: 'runs node with the network on',
    });
    expect(judgeCommand('git push; npm install', { allow: ['git push', 'npm install'] })).toMatchObject({
      decision: 'ask',
      reason: 'installs packages outside the sandbox',
    });
    for (const command of ['export PATH=.; git push', 'git push $(./x)', 'git push; cat $(echo .e)n$x']) {
      expect(judgeCommand(command, { allow: ['git push'] }).decision, command).toBe('ask');
    }
  });

  test('is named for every part in the question', () => {
    expect(judgeCommand('./x && make && git push').reason).toBe(
      'pushes to a git remote; also runs x, make outside the sandbox',
    );
  });

  test('is shared among parts that each have a rule', () => {
    const allow = ['git add', 'git commit', 'git push', 'npm install', 'npm test'];
    expect(judgeCommand('git add -A && git commit -m x && git push', { allow }).decision).toBe('allow');
    expect(judgeCommand('npm install && npm test', { allow })).toMatchObject({ decision: 'allow', needs: ['network'] });
  });

  test('leaving the sandbox takes a rule that says so', () => {
    const leaving = (allow) => judgeCommand('npm test | tail', { outside: true, allow });
    expect(leaving(['npm test', 'Bash'])).toMatchObject({ decision: 'ask', needs: ['outside'] });
    expect(leaving(['outside(npm test *)'])).toMatchObject({ decision: 'allow', needs: ['outside'] });
    expect(judgeCommand('ls', { outside: true }).decision).toBe('ask');
    expect(judgeCommand('ls', { outside: true, mode: 'plan' }).decision).toBe('refuse');
  });
});

describe('grants', () => {
  test.each([
    ['npm install left-pad', 'npm install zod', 'npm install -g zod'],
    ['git commit -m one', 'git commit -m two', 'git push'],
    ['gh pr view 1', 'gh pr view 2', 'gh pr merge 2'],
    ['npx -y cowsay hi', 'npx -y cowsay ho', 'npx -y other'],
    ['npm install && node x.js', 'npm install && node x.js', 'npm install && node y.js'],
    ['cat ../other/a', 'cat ../other/b', 'cat ../third/a'],
    ['cat ~/notes.txt', 'head ~/notes.txt', 'cat ~/diary.txt'],
  ])('always for `%s` covers `%s` but not `%s`', (approved, covered, other) => {
    const allow = judgeCommand(approved).grant.rules;
    expect(judgeCommand(covered, { allow }).decision).toBe('allow');
    expect(judgeCommand(other, { allow }).decision).toBe('ask');
  });

  test('are not offered where a rule would say more than was approved', () => {
    expect(judgeCommand('./run.sh *', { sandboxed: false }).grant).toBeUndefined();
    expect(judgeCommand('$tool build', { sandboxed: false }).grant).toBeUndefined();
  });
});

describe('deny rules', () => {
  test.each([
    ['git push', 'git push'],
    ['git push', '/usr/bin/git -C src push origin'],
    ['git push', 'ls && A=1 env sh -c "git  \'push\'"'],
    ['git push', 'sudo git push'],
    ['git push --no-verify', 'git push origin --no-verify'],
    ['rm -rf', 'rm -f -r build'],
    ['Bash(curl:*)', 'echo $(curl localhost)'],
    ['vitest', 'npx vitest'],
    ['ls', 'ls'],
    ['outside', 'git push'],
    ['read(secrets)', 'cat api/Secrets/a.txt'],
    ['Read(./secrets/**)', 'node show.js secrets/a.txt'],
    ['Read(/secrets)', 'echo a > secrets/a.txt'],
    ['read(out-link)', 'cat ../other/a'],
    ['edit(*.lock)', 'sed -i s/a/b/ web/yarn.lock'],
    ['Edit(src/generated/**)', 'rm -rf src'],
  ])('%j refuses `%s` in every mode, whatever is allowed', (rule, command) => {
    for (const mode of MODES) {
      expect(judgeCommand(command, { mode, deny: [rule], allow: [rule, '*'] })).toMatchObject({
        decision: 'refuse',
        reason: `the deny rule "${rule}" forbids it`,
      });
    }
  });

  test.each([
    ['git push', 'git stash push'],
    ['git push', 'echo git push'],
    ['rm -rf', 'rm -f x'],
    ['edit(*.lock)', 'cat yarn.lock'],
    ['edit(*.lock)', 'rm -rf build'],
    ['outside', 'npm test'],
  ])('%j leaves `%s` alone', (rule, command) => {
    expect(judgeCommand(command, { mode: 'auto', deny: [rule] }).decision).toBe('allow');
  });

  test('one that is mistyped stops the call instead of protecting nothing', () => {
    expect(() => judgeCommand('ls', { deny: ['Raed(secrets)'] })).toThrow('"Raed(secrets)" is not understood');
  });
});

describe('other effects', () => {
  const decisions = (effect, changes) =>
    MODES.map((mode) => judge([effect], contextWith({ mode, ...changes })).decision).join(' ');

  test.each([
    ['read', `${ROOT}/src/a.js`, 'allow allow allow'],
    ['read', `${ROOT}/.git/HEAD`, 'allow allow allow'],
    ['read', `${ROOT}/.env.example`, 'allow allow allow'],
    ['read', `${HOME}/.devstation/skills/a/SKILL.md`, 'allow allow allow'],
    ['read', `${ROOT}-two/a.js`, 'refuse ask allow'],
    ['read', `${ROOT}/.Env`, 'refuse ask ask'],
    ['read', `${ROOT}/.env. `, 'refuse ask ask'],
    ['read', `${ROOT}/.env::$DATA`, 'refuse ask ask'],
    ['read', `${HOME}/.SSH/config`, 'refuse ask ask'],
    ['read', '/proc/42/environ', 'refuse ask ask'],
    ['write', `${ROOT}/src/a.js`, 'refuse allow allow'],
    ['write', `${ROOT}/.gitignore`, 'refuse allow allow'],
    ['write', `${ROOT}/.husky/pre-commit`, 'refuse ask allow'],
    ['write', `${ROOT}/vendor/a/.Git/config`, 'refuse ask allow'],
    ['write', `${ROOT}/.devstation/memory.md`, 'refuse ask allow'],
    ['write', `${HOME}/.bashrc`, 'refuse ask allow'],
    ['write', `${ROOT}/.git/refs/heads/main`, 'refuse ask ask'],
    ['write', `${ROOT}/.DEVSTATION/config.json`, 'refuse ask ask'],
    ['write', `${ROOT}/.devstation/sessions/a/events.jsonl`, 'refuse ask ask'],
    ['write', `${HOME}/.devstation/trust/a.json`, 'refuse ask ask'],
    ['write', `${HOME}/.devstation/skills/a/SKILL.md`, 'refuse ask allow'],
  ])('%s %s: %s', (kind, path, expected) => {
    expect(decisions({ kind, path })).toBe(expected);
  });

  test('a worktree in the personal folder is a workspace, and the main checkout is outside it', () => {
    const root = `${HOME}/.devstation/worktrees/a`;
    expect(decisions({ kind: 'write', path: `${root}/a.js` }, { root })).toBe('refuse allow allow');
    expect(decisions({ kind: 'write', path: `${ROOT}/a.js` }, { root })).toBe('refuse ask allow');
  });

  test('a workspace that holds the home folder does not open its keys or start-up files', () => {
    expect(decisions({ kind: 'read', path: `${HOME}/.aws/config` }, { root: HOME })).toBe('refuse ask ask');
    expect(decisions({ kind: 'write', path: `${HOME}/.zshrc` }, { root: HOME })).toBe('refuse ask allow');
  });

  test('a page asks once for a host that nobody named, and always for a private address', () => {
    const page = { kind: 'fetch', url: 'https://Docs.Example.com./a?b', named: false, isPrivate: false };
    const allow = judge([page], contextWith()).grant.rules;
    expect(decisions({ ...page, named: true })).toBe('allow allow allow');
    expect(decisions(page)).toBe('ask ask allow');
    expect(decisions({ ...page, url: 'https://docs.example.com/c' }, { allow })).toBe('allow allow allow');
    expect(decisions({ ...page, url: 'https://docs.example.com@example.org' }, { allow })).toBe('ask ask allow');
    expect(decisions(page, { allow: ['WebFetch(domain:*.example.com)'] })).toBe('allow allow allow');
    expect(decisions({ ...page, named: true, isPrivate: true }, { allow })).toBe('ask ask ask');
    expect(decisions({ ...page, named: true }, { deny: ['web(example.com)'] })).toBe('refuse refuse refuse');
  });

  test('an MCP tool is gated unless it is read-only or has a rule', () => {
    const call = { kind: 'mcp', tool: 'mcp__db__drop', readOnly: false };
    expect(decisions(call)).toBe('refuse ask allow');
    expect(decisions({ ...call, readOnly: true })).toBe('allow allow allow');
    expect(decisions(call, { allow: ['mcp__db'] })).toBe('refuse allow allow');
    expect(decisions(call, { allow: ['mcp__d', 'mcp__db__drop_all'] })).toBe('refuse ask allow');
    expect(decisions({ ...call, readOnly: true }, { deny: ['mcp__db__*'] })).toBe('refuse refuse refuse');
  });

  test('the strictest effect decides, and none at all is allowed', () => {
    const effects = ['a.js', '.env', '../x'].map((path) => ({ kind: 'write', path: `${ROOT}/${path}` }));
    expect(judge(effects, contextWith({ mode: 'auto' }))).toMatchObject({ decision: 'ask', risk: 'critical' });
    expect(judge([], contextWith({ mode: 'plan' })).decision).toBe('allow');
  });

  test('without bash nothing is proven', () => {
    expect(judgeCommand("echo 'a & del x'", { sandboxed: false, lacksBash: true }).decision).toBe('ask');
  });
});
