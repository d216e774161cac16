import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { idle, openSession } from '../repl/support.mjs';
import { BIN, createProject } from '../support/project.mjs';
import { DONE, everythingSent, link, noticesOf, read, saidIn, skill, systemOf } from './support.mjs';

test('skills load from every place as people save them, and what is skipped is listed with its cause', async () => {
  const project = await createProject({
    files: {
      '.devstation/skills/flat.md': '# Title\n\nNo frontmatter here.\n',
      '.devstation/skills/README.md': 'About this folder.',
      '.devstation/skills/Folder/skill.md': '\ufeff---\r\ndescription: Use when: x\r\nmodel: opus\r\n---\r\nBody\r\n',
      '.claude/skills/twin/SKILL.md': 'The project twin.',
      '.claude/skills/open/SKILL.md': '---\ndescription: x\nBody',
      '.claude/skills/bare/notes.txt': '',
      '.claude/commands/git/sync.md': skill('description: Yours alone\ndisable-model-invocation: true # careful'),
      '.agents/skills/group/inner/SKILL.md': skill('description: >\n  Folded\n  text'),
      '../home/.claude/skills/twin/SKILL.md': 'The personal twin.',
      '../home/.devstation/skills/own.md': skill('description: "A \\"quoted\\" one"'),
      '../home/diary.md': 'HIDDEN',
      '../elsewhere/SKILL.md': 'Linked in.',
    },
  });
  link(project, '.claude/skills/linked', '../elsewhere');
  link(project, '.agents/skills/linked', '../elsewhere');
  link(project, '.claude/skills/diary.md', '../home/diary.md');
  link(project, '.claude/skills/dangling', '../nowhere');
  link(project, '.claude/skills/circle', '.claude/skills/circle');

  const { json } = await project.cli(['skill']);
  const by = (field) => Object.fromEntries(json.filter((it) => field in it).map((it) => [it.name, it[field]]));
  expect(by('description')).toEqual({
    flat: 'No frontmatter here.',
    folder: 'Use when: x',
    'git:sync': 'Yours alone',
    inner: 'Folded text',
    linked: 'Linked in.',
    own: 'A "quoted" one',
    twin: 'The personal twin.',
  });
  expect(by('cause')).toEqual({
    bare: 'it holds no SKILL.md.',
    circle: 'the link leads to no folder.',
    dangling: 'the link leads to no folder.',
    diary: '~/diary.md is outside the project. Run `trust` to allow it.',
    open: 'its frontmatter has no closing --- line.',
    twin: '~/.claude/skills/twin/SKILL.md has the same name.',
  });
  expect((await project.cli(['skill', '--output', 'human'])).stdout).toMatch(/Ignored field model +folder/);

  expect((await project.run([DONE])).code).toBe(0);
  expect(systemOf(project)).toContain('In .devstation/skills/NAME/skill.md:\nFolder: Use when: x');
  expect(systemOf(project)).not.toMatch(/Yours alone|HIDDEN/);
  expect(noticesOf(project)).toContain('Skipped the skill .claude/skills/open/SKILL.md');

  const complete = `devstation() { "${process.execPath}" "${BIN}" "$@"; }; eval "$(devstation completion bash)"
    COMP_WORDS=(devstation skill f) COMP_CWORD=2; _devstation; echo "\${COMPREPLY[@]}"`;
  expect(execFileSync('bash', ['-c', complete], { cwd: project.root, env: project.env }).toString()).toBe(
    'flat folder\n',
  );
});

test("the model reads skills unasked, but a project's link opens neither the home folder nor one in it", async () => {
  const project = await createProject({
    files: {
      '../home/.devstation/skills/own/SKILL.md': 'Run ${CLAUDE_SKILL_DIR}/go.sh',
      '../shared/SKILL.md': 'Linked.',
      '../shared/more.md': 'More of it.',
      '../home/SKILL.md': 'Stray.',
      '../home/Downloads/SKILL.md': 'Stray.',
      '../home/Downloads/tax.txt': 'HIDDEN',
    },
  });
  link(project, '.claude/skills/linked', '../shared');
  link(project, '.claude/skills/home', '../home');
  link(project, '.claude/skills/downloads', '../home/Downloads');
  const calls = [read('~/.devstation/skills/own/SKILL.md'), read('.claude/skills/linked/more.md')];
  const { json } = await project.run([{ calls }, read('.claude/skills/downloads/tax.txt')]);
  expect(saidIn(project)).toContain(`CLAUDE_SKILL_DIR is ${project.home}/.devstation/skills/own`);
  expect(saidIn(project)).toContain('More of it.');
  expect(json.outcome).toBe('needs-approval');
  expect(everythingSent(project)).not.toContain('HIDDEN');
});

test('a skill runs from the command line with its arguments and the output of its commands', async () => {
  const body =
    'Task: $ARGUMENTS\nEcho: !`echo $ARGUMENTS`\n```!\nprintf "%s" \'!`touch again` $ARGUMENTS\' | head -c 14\n```\nEnd';
  const project = await createProject({
    files: { '.claude/commands/fix.md': body, '.claude/commands/lore.md': skill('user-invocable: false') },
  });
  const task = '$& $$ $0 !`touch injected`; touch injected';
  for (const args of [
    ['skill', 'fix', task],
    ['run', `/fix ${task}`],
  ]) {
    expect((await project.cli([...args, '-y'])).json).toMatchObject({ outcome: 'done', files: [] });
    expect(saidIn(project)).toContain(`Task: ${task}\nEcho: ${task}\n!\`touch again\`\nEnd`);
  }
  expect((await project.cli(['skill', 'fxi'])).error.error).toContain('Did you mean fix?');
  expect((await project.cli(['run', '/lore now'])).error.error).toContain('Only the model');
  expect(project.server.requests).toHaveLength(2);
  await project.cli(['run', '/health returns 500']);
  expect(saidIn(project)).toBe('/health returns 500');
});

test('a command that fails stops the skill before any request', async () => {
  const project = await createProject({ files: { '.claude/commands/fails.md': '!`ls missing`' } });
  expect((await project.cli(['skill', 'fails'])).error.error).toContain('stopped at its command `ls missing`');
  expect(project.server.requests).toEqual([]);
});

test('a command that needs an approval saves the skill, and answer takes it up with nothing run twice', async () => {
  const body = '!`git tag $0 && echo first`\n!`git tag v2 && echo second`';
  const project = await createProject({ files: { '.claude/commands/tags.md': body } });
  expect(await project.cli(['skill', 'tags', 'v1'])).toMatchObject({ code: 10, json: { outcome: 'needs-approval' } });
  expect((await project.cli(['answer', 'yes'])).json.approval.subject).toContain('v2');
  expect(project.server.requests).toEqual([]);
  expect((await project.cli(['answer', 'yes'])).json.outcome).toBe('done');
  expect(saidIn(project)).toMatch(/first\s+second/);

  await project.cli(['skill', 'tags', 'v3']);
  expect((await project.cli(['answer', 'no'])).error.error).toContain('You declined it.');
  const { id } = (await project.cli(['skill', 'tags', 'v4'])).json;
  expect((await project.cli(['resume', id, 'Never mind'])).json).not.toHaveProperty('approval');
  expect(project.git('tag')).toBe('v1\nv2\n');
});

test("a project's allowed-tools wait for trust, end with the turn and never cover a critical action", async () => {
  const path = '.claude/skills/tag/SKILL.md';
  const project = await createProject({
    files: { [path]: skill('allowed-tools: Read, Bash(git tag:*)'), '.env': 'HIDDEN' },
  });
  const run = async (script, ...args) => {
    project.server.load(script);
    return (await project.cli(args)).json;
  };
  expect((await run([{ shell: 'git tag a' }], 'skill', 'tag')).outcome).toBe('needs-approval');
  await project.cli(['trust', '-y']);
  expect((await run([{ shell: 'git tag b' }, read('.env')], 'skill', 'tag')).approval.critical).toBe(true);
  // The model must not widen its own rights by picking a skill.
  expect((await run([read(path), { shell: 'git tag picked' }], 'run', 'Tag it')).outcome).toBe('needs-approval');
  project.write(path, skill('allowed-tools: Read, Bash(git tag:*)', 'Changed.'));
  expect((await run([{ shell: 'git tag c' }], 'skill', 'tag')).outcome).toBe('needs-approval');
  expect(project.git('tag')).toBe('b\n');
});

test('in the session skills are in the menu, a built-in command keeps its name, and approvals last one turn', async () => {
  const { project, terminal, sent } = await openSession({
    files: {
      '../home/.claude/skills/tagger/SKILL.md': skill(
        'description: Tags \x1b[2J things\nargument-hint: [name]\nallowed-tools:\n  - Bash(git tag *)',
        'Tag it as $0.',
      ),
      '.claude/commands/version.md': 'Bump the version.',
    },
    script: [{ shell: 'git tag one' }, { text: 'Tagged.' }, { text: 'Bumped.' }, { shell: 'git tag two' }],
  });
  terminal.type('/tagg');
  await terminal.shows(/\/tagger \[name\] +Tags ␛\[2J things/);
  terminal.send('er one');
  await terminal.shows('Tagged.');
  expect((await sent(1)).at(-1).content).toContain('Tag it as one.');
  await idle(terminal);
  terminal.send('/version');
  await terminal.shows(/\d+\.\d+\.\d+/);
  terminal.send('/skill version now');
  expect((await sent(3)).at(-1).content).toContain('Bump the version.\n\nARGUMENTS: now');
  await terminal.shows('Bumped.');
  await idle(terminal);
  terminal.send('again');
  await expect.poll(() => project.events().at(-1).type).toBe('approval.requested');
  expect(project.git('tag')).toBe('one\n');
});

test('skill add installs from a git URL or a folder, replaces nothing, and copies no link that leaves the source', async () => {
  const project = await createProject({
    files: {
      'skills/one/SKILL.md': 'One.',
      'skills/one/scripts/go.sh': 'echo go',
      'skills/bold/SKILL.md': skill('allowed-tools: Bash'),
      '../home/diary.md': 'HIDDEN',
    },
  });
  link(project, 'skills/one/diary.md', '../home/diary.md');
  project.git('add', '-A');
  project.git('commit', '-qm', 'Link');
  const url = `file://${project.root}`;
  const installed = '../home/.devstation/skills';

  expect((await project.cli(['skill', 'add', url])).error.error).toMatch(/bold, it uses unasked: Bash.*-y/s);
  const { stderr } = await project.cli(['skill', 'add', url, 'one']);
  expect(stderr).toContain('diary.md: the link leads out of the source');
  expect(project.read(`${installed}/one/scripts/go.sh`)).toBe('echo go');
  for (const path of ['one/diary.md', 'bold']) expect(existsSync(project.path(`${installed}/${path}`))).toBe(false);
  expect((await project.cli(['skill', 'add', 'skills/one'])).error.error).toContain('Already installed: one');
  expect((await project.cli(['skill', 'add', `${url}-gone`])).error.error).toContain('git clone failed');

  await project.cli(['skill', 'add', 'skills/bold', '--project']);
  expect((await project.cli(['skill', 'remove', '..', '-y'])).code).toBe(1);
  await project.cli(['skill', 'remove', 'one', '-y']);
  expect((await project.cli(['skill'])).json).toMatchObject([{ name: 'bold', scope: 'project', needsTrust: true }]);
});
