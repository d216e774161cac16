import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const FILES = { 'a.txt': 'one\n' };
const COMMIT = { shell: 'git commit -q --allow-empty -m Second' };
const commits = (project) => Number(project.git('rev-list', '--count', 'HEAD'));

describe('with nobody to answer', () => {
  test('a gated command is saved at its approval, and runs on `resume -y`', async () => {
    const project = await createProject({ files: FILES });
    const run = await project.run([COMMIT]);
    expect(run).toMatchObject({ code: 10, json: { outcome: 'needs-approval' } });
    expect(commits(project)).toBe(1);
    expect((await project.cli(['resume', '-y'])).code).toBe(0);
    expect(commits(project)).toBe(2);
  });

  test.each([
    { shell: 'true && git clean -fd' },
    { shell: "sh -c 'git checkout .'" },
    { shell: 'git checkout docs' },
    { shell: 'rm -fr "$PWD"' },
    { shell: 'cat .env' },
    { tool: 'read', args: { path: '.env' } },
    { tool: 'write', args: { path: '.devstation/config.json', content: '{"sandbox": false}' } },
  ])('%j is critical and waits even under -y', async (step) => {
    const project = await createProject({ files: { 'docs/a.txt': 'one\n' } });
    project.write('docs/a.txt', 'edited\n');
    project.write('.env', 'PASSWORD=correct-horse\n');
    expect((await project.run([step], '-y')).code).toBe(10);
    expect(project.events().find(({ type }) => type === 'approval.requested')).toMatchObject({ critical: true });
    expect(project.results()).toEqual([]);
    expect(project.read('docs/a.txt')).toBe('edited\n');
    expect(project.read(project.journalPath())).not.toContain('correct-horse');
  });
});

test.each([[[]], [['--no-sandbox']]])('plan mode changes nothing, whatever is allowed %j', async (flags) => {
  const project = await createProject({ files: FILES, settings: { allow: ['Bash', 'Edit'] } });
  const calls = [
    { shell: 'node -e \'require("fs").writeFileSync("a.txt", "x")\'' },
    { shell: "cat > b.txt <<'END'\nx\nEND" },
    { shell: 'node <<\'END\'\nrequire("fs").rmSync("a.txt")\nEND' },
    COMMIT,
    { tool: 'write', args: { path: 'c.txt', content: 'x' } },
    { shell: 'cat a.txt' },
  ];
  expect((await project.run([{ calls }], '--plan', ...flags)).code).toBe(0);
  expect(project.results().map(({ isError }) => Boolean(isError))).toEqual([true, true, true, true, true, false]);
  expect(project.git('status', '--porcelain')).toBe('');
  expect(commits(project)).toBe(1);
});

test('with no sandbox only a proven command runs unasked, and -y answers for the rest', async () => {
  const project = await createProject({ files: FILES, settings: { allow: ['ls'] } });
  const run = await project.run([{ shell: 'git status && cat a.txt' }, { shell: 'ls && touch x' }], '--no-sandbox');
  expect(run.code).toBe(10);
  expect(project.results().map(({ text }) => text)).toEqual([expect.stringContaining('one')]);
  expect(existsSync(project.path('x'))).toBe(false);
  expect((await project.cli(['resume', '-y', '--no-sandbox'])).code).toBe(0);
  expect(existsSync(project.path('x'))).toBe(true);
});

test('an allow rule saves the question, and a deny rule tells the model why not', async () => {
  const settings = { allow: ['git commit', 'git tag'], deny: ['git tag', 'read(a.txt)'] };
  const project = await createProject({ files: FILES, settings });
  const run = await project.run([COMMIT, { shell: 'git tag v1' }, { tool: 'read', args: { path: 'a.txt' } }]);
  expect(run.code).toBe(0);
  expect(commits(project)).toBe(2);
  expect(project.git('tag')).toBe('');
  expect(project.results().map(({ text }) => /deny rule "(.*)"/.exec(text)?.[1])).toEqual([
    undefined,
    ...settings.deny,
  ]);
});

test('"always" lasts for the session, and /tools lists it', async () => {
  const project = await createProject({ files: FILES, script: [COMMIT, COMMIT, { text: 'Both are in.' }] });
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  terminal.send('Commit twice');
  await terminal.answer('Yes, and allow git commit', 'down', 'enter');
  await terminal.shows('Both are in.');
  expect(commits(project)).toBe(3);
  terminal.send('/tools');
  await terminal.shows(/This session +shell\(git commit \*\)/);
});

describe('tools', () => {
  const decisionsOf = (tools, name) =>
    Object.fromEntries(tools.find((tool) => tool.name === name).examples.map((each) => [each.action, each.decision]));

  test('follows the mode, the sandbox and the rules', async () => {
    const project = await createProject({ settings: { allow: ['npm install'], deny: ['git push'] } });
    const [normal, plan, bare, text] = await Promise.all(
      [[], ['--plan'], ['--no-sandbox'], ['--output', 'human']].map((flags) => project.cli(['tools', ...flags])),
    );
    expect(decisionsOf(normal.json, 'shell')).toMatchObject({
      'npm test': 'allow',
      'npm install': 'allow',
      'git commit': 'ask',
      'git push': 'refuse',
    });
    expect(decisionsOf(plan.json, 'edit')['in the workspace']).toBe('refuse');
    expect(decisionsOf(bare.json, 'shell')).toMatchObject({ 'git status': 'allow', 'npm test': 'ask' });
    expect(text.stdout).toMatch(/Sandbox +on\nAllow +npm install\nDeny +git push/);
  });

  test('judges a command without running it', async () => {
    const project = await createProject({ files: FILES });
    const [line, words] = await Promise.all([
      project.cli(['tools', 'touch x && git commit']),
      project.cli(['tools', '-y', 'sh', '-c', 'rm -rf .']),
    ]);
    expect(line.json).toMatchObject({ decision: 'ask', needs: ['git'] });
    expect(words.json).toMatchObject({ command: "sh -c 'rm -rf .'", mode: 'auto', decision: 'ask', risk: 'critical' });
    expect(project.git('status', '--porcelain')).toBe('');
  });
});
