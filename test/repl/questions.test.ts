import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { capped } from '../limits/capped.mjs';
import { BIN, createProject, scratchFolder } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { cursorLine, held, idle, messagesOf, openSession } from './support.mjs';

const tag = (name) => ({ shell: `git tag ${name}` });
const answers = (project) => project.events().filter(({ type }) => type === 'approval.answered');

test('an approval takes yes, no with what to do instead, and yes for a scope', async () => {
  const script = [tag('one'), tag('two'), tag('three'), tag('four'), { text: 'Tagged.' }];
  const { project, terminal, sent } = await openSession({ script });
  terminal.send('tag');
  await terminal.answer('git tag one', 'enter');
  await terminal.answer('git tag two', 'up', 'enter');
  await terminal.shows('What should it do instead?');
  terminal.paste('call it\r\nthree');
  terminal.press('enter');
  expect((await sent(3)).at(-1).content).toContain('call it three');
  await terminal.answer('git tag three', 'down', 'enter');
  await terminal.shows('Tagged.');
  expect(project.git('tag')).toBe('four\none\nthree\n');
});

test.each([
  ['Enter', ['enter'], '› tr'],
  ['y and Enter', ['y', 'enter'], '› try'],
])('%s typed as an approval opens answers nothing, and the draft stays', async (_, keys, draft) => {
  const reply = held(tag('one'));
  // Time runs slowly for the program, so that the keys come in its first moments however busy the machine is.
  const { project, terminal, sent } = await openSession({ script: [reply.step], env: capped(0.1) });
  terminal.send('tag');
  await sent(1);
  terminal.type('tr');
  await cursorLine(terminal).toBe('› tr');
  reply.release();
  await terminal.shows('Allow this?');
  terminal.press(...keys, 'ctrl+c');
  await cursorLine(terminal).toBe(draft);
  expect(answers(project).map(({ answer }) => answer)).not.toContain('yes');
  expect(project.git('tag')).toBe('');
});

test('resizing during a question leaves each line once, and the transcript whole', async () => {
  const script = [{ text: 'Earlier words.', ...tag('one') }, { text: 'Tagged.' }];
  const { terminal } = await openSession({ script, terminal: { columns: 80, rows: 24 } });
  const count = (text) => terminal.text().split(text).length - 1;
  terminal.send('tag');
  await terminal.answer('Allow this?');
  terminal.resize(30, 24);
  await terminal.shows(/\n│ +instead\n/);
  terminal.resize(100, 24);
  await terminal.shows('Enter chooses · Esc backs out');
  expect(['Allow this?', 'Yes, and', 'Earlier words.', 'Why:'].map(count)).toEqual([1, 1, 1, 1]);
  terminal.press('enter');
  await terminal.shows('Tagged.');
  expect(['Allow this?', '│', 'Earlier words.', 'Why:'].map(count)).toEqual([0, 0, 1, 1]);

  terminal.send('/effort');
  await terminal.answer('How hard');
  terminal.resize(40, 24);
  await terminal.shows(/Enter ch…$/);
  terminal.press('xhigh', 'enter');
  await terminal.shows('Effort is xhigh');
  expect(['How hard', 'Type to search', 'minimal', '› /effort'].map(count)).toEqual([1, 0, 0, 1]);
});

test('a critical action starts on No and takes no y, and its escape sequences are inert', async () => {
  const script = [{ shell: 'git clean -fd # \x1b[2K\rls' }, { text: 'Left alone.' }];
  const { project, terminal } = await openSession({ args: ['-y'], script });
  project.write('notes.txt', 'mine');
  terminal.send('clean');
  await terminal.answer('git clean -fd # ␛[2K␍ls', 'y');
  await terminal.hides('Enter chooses');
  await terminal.answer('Allow this?', 'enter');
  await terminal.shows('Left alone.');
  expect(existsSync(project.path('notes.txt'))).toBe(true);
});

test("escape sequences in the model's text and a command's output are inert, and a tall command is all there", async () => {
  const attack = '\x1b]0;owned\x07\x1b[2J\x1b[?1049h\x9b2J';
  const lines = Array.from({ length: 60 }, (_, index) => `echo ${'wide '.repeat(30)}end${index}`);
  const script = [{ text: `Said ${attack}`, shell: 'cat attack' }, { shell: [...lines, 'git tag one'].join('\n') }];
  const { terminal } = await openSession({ script, files: { attack: `printed ${attack}` }, terminal: { rows: 24 } });
  terminal.send('go');
  await terminal.answer('git tag one');
  expect(terminal.text()).toMatch(/Said ␛\]0;owned.*printed/s);
  expect(terminal.raw).not.toMatch(/\x1b\]0;owned|\x1b\[2J|\x1b\[\?1049h|\x9b/);
  const asked = terminal.text().split('needs your approval')[1];
  expect(asked.replace(/[\s↪]/g, '')).toContain(lines.join('').replaceAll(' ', ''));
});

test('Ctrl-C backs out of the picker, and the session goes on', async () => {
  const project = await createProject();
  await project.run([{ text: 'Done.' }]);
  const terminal = openTerminal(project);
  terminal.send('/resume');
  await terminal.answer(/1 +Do the task/, 'ctrl+c');
  await idle(terminal);
  expect(terminal.raw).not.toContain('undefined');
  terminal.send('/resume');
  await terminal.answer(/1 +Do the task/, '1', 'enter');
  await terminal.shows('Resumed');
});

test('under TERM=dumb all is plain lines, and only a line typed after a question answers it', async () => {
  const reply = held(tag('one'));
  const script = [reply.step, { text: 'All **tagged**.' }];
  const { project, terminal, sent } = await openSession({ script, terminal: { env: { TERM: 'dumb' } } });
  terminal.send('tag');
  await sent(1);
  terminal.send('yes');
  await terminal.shows('yes');
  reply.release();
  await terminal.shows('1. Yes');
  terminal.send('');
  await terminal.shows(/(Type a number[\s\S]*){2}/);
  expect(answers(project)).toEqual([]);
  terminal.send('1');
  await terminal.shows(/All tagged\.[\s\S]*\n>$/);
  terminal.press('ctrl+d');
  await terminal.done;
  expect(project.git('tag')).toBe('one\n');
  expect(project.events().flatMap(({ type, text }) => (type === 'user.message' ? text : []))).toEqual(['tag', 'yes']);
  expect(terminal.raw).not.toContain('\x1b');
  expect(terminal.text()).toMatch(/\n>\nTo go on/);
});

test('under TERM=dumb a line typed during a turn steers it, and the prompt comes once', async () => {
  const first = held({ tool: 'read', args: { path: '.' } });
  const script = [first.step, { text: 'Steered.' }];
  const { project, terminal, sent } = await openSession({ script, terminal: { env: { TERM: 'dumb' } } });
  terminal.send('start');
  await sent(1);
  terminal.send('use tabs');
  terminal.send('/version');
  await terminal.shows(/\n\d+\.\d+\.\d+/);
  first.release();
  expect((await sent(2)).at(-1).content).toContain('use tabs');
  await terminal.shows(/Steered\.[\s\S]*\n>$/);
  expect(terminal.text().match(/^>/gm)).toHaveLength(2);
  expect(project.events().filter(({ type }) => type === 'turn.started')).toHaveLength(1);
});

test('piped lines run in order, and one that is no answer to a question is the next message', async () => {
  const project = await createProject({ script: [tag('one'), { text: 'Tagged.' }, tag('two'), { text: 'Fine.' }] });
  const { code, stdout } = await project.cli([], { input: '\uFEFFtag\r\nyes\r\n\r\n/nope\r\nagain\r\nnever mind' });
  expect(code).toBe(0);
  expect(stdout).toMatch(/Tagged\.[\s\S]*no command \/nope[\s\S]*Fine\.[\s\S]*devstation resume/);
  expect(stdout).not.toContain('\x1b');
  expect((await messagesOf(project, 1)).at(-1).content).toBe('tag');
  expect((await messagesOf(project, 4)).at(-1).content).toBe('never mind');
  expect(project.git('tag')).toBe('one\n');
});

test('resuming a run that stopped at an approval asks it again', async () => {
  const project = await createProject();
  expect((await project.run([tag('one'), { text: 'Tagged.' }])).code).toBe(10);
  const terminal = openTerminal(project, ['resume']);
  await terminal.answer('Allow this?', 'y');
  await terminal.shows('Tagged.');
  expect(project.git('tag')).toBe('one\n');
});

test('a shell command asks in the same way, and restores the terminal', async () => {
  const project = await createProject();
  await project.run([{ text: 'Done.' }]);
  const terminal = openTerminal(project, ['delete']);
  await terminal.answer('Delete it?', 'y');
  expect((await terminal.done).code).toBe(0);
  expect(project.ids()).toEqual([]);
  expect(terminal.emulator.modes.bracketedPasteMode).toBe(false);
});

test('with stdout sent to a file, the question is drawn on stderr', async () => {
  const project = await createProject({ script: [tag('one'), { text: 'Tagged.' }] });
  const line = '"$0" "$1" run --output human "tag it" > "$HOME/answer"';
  const terminal = openTerminal(project, ['-c', line, process.execPath, BIN], { program: 'sh' });
  await terminal.answer('Allow this?', 'enter');
  expect((await terminal.done).code).toBe(0);
  expect(project.read(`${project.home}/answer`)).toBe('Tagged.\n');
});

test.runIf(process.platform === 'linux')('where no sandbox can start, the session says so once and asks', async () => {
  const bin = scratchFolder();
  writeFileSync(`${bin}/bwrap`, '#!/bin/sh\necho "bwrap: no namespaces here" >&2; exit 1', { mode: 0o755 });
  const script = [{ shell: 'touch a' }, { text: 'One.' }, { shell: 'touch b' }, { text: 'Two.' }];
  const { terminal } = await openSession({ script, env: { PATH: `${bin}:${process.env.PATH}` } });
  terminal.send('first');
  await terminal.answer('touch a', 'y');
  await terminal.shows('One.');
  terminal.send('second');
  await terminal.answer('touch b', 'y');
  await terminal.shows('Two.');
  expect(terminal.text().match(/No sandbox:/g)).toHaveLength(1);
});
