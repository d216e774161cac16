import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { cursorLine, idle, messagesOf, openSession } from './support.mjs';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

test('a conversation carries across turns, and leaving says how to resume', async () => {
  const { project, terminal, sent } = await openSession({
    script: [{ text: 'First **answer**.', usage: { input: 5000, output: 0 } }, { text: 'Second answer.' }],
    settings: { contextWindow: 100_000, price: { input: 10, output: 10 } },
  });
  terminal.send('one');
  await terminal.shows(/── test-model · \S*project ─+ 5% context · \$0\.05 ──/);
  await idle(terminal);
  terminal.send('two');
  expect((await sent(2)).slice(1).map(({ content }) => content)).toEqual(['one', 'First **answer**.', 'two']);
  await terminal.shows('› one\n\nFirst answer.\n\n› two\n\nSecond answer.');
  terminal.press('ctrl+d');
  expect((await terminal.done).code).toBe(0);
  expect(terminal.text()).toMatch(new RegExp(`devstation resume ${project.ids()[0]}$`));
  expect(terminal.text()).not.toContain('──');
});

test('a line typed before the program is up is sent', async () => {
  const project = await createProject();
  openTerminal(project).send('early bird');
  expect((await messagesOf(project, 1)).at(-1).content).toBe('early bird');
});

test('a paste with CRLF, tabs and blank lines, split over reads, is one editable insertion', async () => {
  const { terminal, sent } = await openSession();
  terminal.type('see \x1b[20');
  await cursorLine(terminal).toBe('› see');
  terminal.type('0~if (a) {\r');
  terminal.type('\n\r\n\tb();\r\n}\x1b[2');
  terminal.type('01~');
  await terminal.shows('› see if (a) {\n\n      b();\n  }');
  terminal.press('up', 'ctrl+e', '!', 'enter');
  expect((await sent(1)).at(-1).content).toBe('see if (a) {\n\n\tb();!\n}');
});

test('a large paste is folded and sent whole, and what it holds is no syntax', async () => {
  const { terminal, sent } = await openSession({ files: { 'a.txt': 'private words' } });
  const log = `!touch made @a.txt\n${'a line of the log\n'.repeat(5000)}`;
  terminal.paste(log);
  await cursorLine(terminal).toBe('› [pasted 5001 lines]');
  terminal.press('enter');
  expect((await sent(1)).at(-1).content).toBe(log);
});

test('the real cursor is at the caret, among wide and joined characters and in a tall draft', async () => {
  const { terminal } = await openSession({ terminal: { columns: 40, rows: 10 } });
  terminal.type('日本e\u0301x');
  terminal.press('left');
  await expect.poll(terminal.cursor).toMatchObject({ row: 1, column: 7 });
  terminal.type('👨‍👩‍👧');
  await expect.poll(terminal.cursor).toMatchObject({ row: 1, column: 9 });
  terminal.press('backspace', 'ctrl+e');
  for (let line = 1; line <= 30; line++) terminal.type(`\x1b[13;2uline ${line}`);
  await cursorLine(terminal).toBe('  line 30');
  terminal.press(...Array(30).fill('up'));
  await cursorLine(terminal).toBe('› 日本e\u0301x');
  expect(terminal.text().match(/test-model/g)).toHaveLength(1);
});

test('history lasts between runs, for its owner only and without keys', async () => {
  const { project, terminal } = await openSession();
  terminal.send(`use ${API_KEY} and ghp_${'a1'.repeat(18)}`);
  terminal.send('/env list --secret TOKEN=hunter2');
  terminal.send('/mcp add db -- true --password hunter2');
  terminal.send('/exit');
  await terminal.done;
  const file = join(project.home, '.devstation/history.jsonl');
  expect(project.read(file)).not.toMatch(/sk-test|ghp_|hunter2/);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  project.write(file, `\uFEFF"oldest"\r\n{damaged\n${project.read(file)}`);
  const next = openTerminal(project);
  await next.shows('test-model');
  next.press('up', 'up');
  await cursorLine(next).toMatch(/^› use \[secret hidden/);
  next.press('ctrl+r', 'old');
  await next.shows('› oldest\n  search history: old');
});

test('Ctrl-G edits the draft in $EDITOR, and Ctrl-C in the editor leaves it alone', async () => {
  const { terminal, sent } = await openSession({
    files: {
      'edit.sh': 'grep -q edited "$1" && echo waiting && exec sleep 600\nprintf " edited\\r\\nmore\\n" >> "$1"',
    },
    env: { EDITOR: 'sh edit.sh' },
  });
  terminal.press('draft', 'ctrl+g');
  await terminal.shows('› draft edited\n  more');
  terminal.press('ctrl+g');
  await terminal.shows('waiting');
  terminal.press('ctrl+c');
  await terminal.shows('sh edit.sh failed');
  terminal.press('enter');
  expect((await sent(1)).at(-1).content).toBe('draft edited\nmore');
});

test('the signal of a Ctrl-C in the editor does not end the session when it comes after the editor has gone', async () => {
  const files = { 'edit.sh': 'echo edited > "$1"' };
  const { terminal, sent } = await openSession({ files, env: { EDITOR: 'sh edit.sh' } });
  terminal.press('ctrl+g');
  await cursorLine(terminal).toBe('› edited');
  process.kill(terminal.pid, 'SIGINT');
  terminal.resize(60, 30);
  await expect.poll(() => terminal.screen().split('\n')[0]).toHaveLength(60);
  terminal.press('enter');
  expect((await sent(1)).at(-1).content).toBe('edited');
});

test('/ lists the commands, narrows, forgives typos and completes', async () => {
  const { terminal } = await openSession({ terminal: { rows: 60 } });
  terminal.type('/');
  await terminal.shows(/\/new +Start a new conversation[\s\S]*\/help/);
  expect(terminal.screen()).not.toContain('/run');
  terminal.type('aprove');
  await terminal.hides('/new');
  terminal.press('tab');
  await terminal.shows('› /approve\n  on\n  off');
  terminal.press('down', 'tab', 'enter');
  await terminal.shows('auto mode');
  terminal.send('/pl');
  await terminal.shows('plan mode');
});

test("Tab completes the provider's models after /model, by any part of the name", async () => {
  const { project, terminal, sent } = await openSession();
  const data = ['test-model', 'org/Big-Coder', 'small'].map((id) => ({ id }));
  project.server.configure({ routes: { '/v1/models': { data } } });
  terminal.type('/model ');
  await terminal.shows(/test-model +in use\n +org\/Big-Coder\n +small/);
  terminal.press('coder', 'tab');
  await cursorLine(terminal).toBe('› /model org/Big-Coder');
  terminal.press('enter', 'hi', 'enter');
  await sent(1);
  expect(project.server.requests[0].body.model).toBe('org/Big-Coder');
});

test('in the session -C is refused and not ignored, and --output json is obeyed', async () => {
  const { terminal } = await openSession();
  terminal.send('/undo -y -C ..');
  await terminal.shows('A session stays in its folder.');
  terminal.send('/version --output json');
  await terminal.shows('{"version":');
});

test('an unknown or failing command is explained, and a path is a message', async () => {
  const { terminal, sent } = await openSession();
  terminal.send('/plna');
  await terminal.shows('There is no command /plna. Did you mean /plan?');
  terminal.send('/plan maybe');
  await terminal.shows('Say on or off, not "maybe".');
  terminal.send('/etc/hosts is wrong');
  expect((await sent(1)).at(-1).content).toBe('/etc/hosts is wrong');
  await idle(terminal);
  terminal.send('/tmp is full');
  expect((await sent(2)).at(-1).content).toBe('/tmp is full');
});

test('@ completes paths and attaches files and images', async () => {
  const files = { 'src/deep/total.js': 'const total = 42;\n', 'my notes.md': 'remember milk\n', 'shot.png': PIXEL };
  const { terminal, sent } = await openSession({ files });
  terminal.type('compare @totl');
  await terminal.shows('src/deep/total.js');
  terminal.press('tab', '@my', 'tab');
  await cursorLine(terminal).toBe('› compare @src/deep/total.js @"my notes.md"');
  terminal.send('for @alice, with @shot.png.');
  const message = JSON.stringify((await sent(1)).at(-1));
  expect(message).toMatch(/const total = 42;.*remember milk/);
  expect(message).toContain('data:image/png;base64,');
  expect(terminal.text()).not.toContain('remember milk');
});

test('a credential file is attached only after a yes, in auto mode too', async () => {
  const { project, terminal, sent } = await openSession({ args: ['-y'], files: { '.env': 'PASSWORD=hunter2\n' } });
  terminal.send('see @.env now');
  await terminal.answer('.env may hold credentials', 'enter');
  await cursorLine(terminal).toBe('› see @.env now');
  expect(project.server.requests).toEqual([]);
  terminal.press('enter');
  await terminal.answer(/Nothing was sent[\s\S]*may hold credentials/, 'y');
  expect((await sent(1)).at(-1).content).toContain('hunter2');
});

test('!command runs with no request, and the model sees its output later', async () => {
  const { project, terminal, sent } = await openSession();
  terminal.send('!echo $((6 * 7))nd');
  await terminal.shows('42nd');
  expect(project.server.requests).toEqual([]);
  terminal.send('explain');
  expect(JSON.stringify(await sent(1))).toContain('42nd');
});
