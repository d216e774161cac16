// The limits on input, tries, panes and `watch`, each crossed with a small heap.
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTmux } from '../panes/tmux.mjs';
import { cursorLine, messagesOf } from '../repl/support.mjs';
import { write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { CRASH, capped, cappedProject, FULL, MB, many } from './capped.mjs';

const ROOMY = { settings: { contextWindow: 100_000_000 } };

/** Writes to the program's stdin until it ends. */
async function flood({ child, done }) {
  const chunk = Buffer.alloc(MB, 'x');
  child.stdin.on('error', () => {});
  while (child.stdin.writable) {
    if (!child.stdin.write(chunk)) await Promise.race([once(child.stdin, 'drain').catch(() => {}), done]);
  }
  return done;
}

test.each([[['run', 'Explain', '-']], [[]]])('piped input without end is refused by devstation %j', async (args) => {
  const project = await cappedProject();
  const { code, stdout, stderr } = await flood(project.start(args, { input: null }));
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('over 10 MB')]);
  expect(stdout + stderr).not.toMatch(CRASH);
  expect(project.server.requests).toEqual([]);
});

test.runIf(FULL).each([[['run', 'Explain']], [[]]])(
  '10 MB piped to devstation %j reach the model whole',
  async (args) => {
    const project = await cappedProject({}, ROOMY);
    const input = `${'word '.repeat(2 * MB - 1)}end`;
    const { code, stderr } = await project.cli(args, { input });
    expect([code, stderr]).toEqual([0, '']);
    expect(project.server.requests[0].raw.includes(input)).toBe(true);
  },
);

test('a message attaches 20 paths, and one with 21 is given back', async () => {
  const project = await cappedProject(Object.fromEntries(many(21, (n) => [`f${n}`, `text of ${n}.`])));
  const message = (count) => many(count, (n) => `@f${n}`).join(' ');
  const { stdout } = await project.cli([], { input: `${message(21)}\n${message(20)}\n` });
  expect(stdout).toContain(`Not sent: ${message(21)}`);
  expect(stdout).toContain('can attach 20 paths');
  expect(project.server.requests.map(({ raw }) => raw.match(/text of \d+/g).length)).toEqual([20]);
});

test('the history keeps the latest 1,000 lines, and none of over 10,000 characters', async () => {
  const project = await cappedProject({}, ROOMY);
  const file = join(project.home, '.devstation/history.jsonl');
  const entry = (n) => `entry ${n} `.padEnd(10_000, 'x');
  project.write(file, many(2001, (n) => `${JSON.stringify(entry(n))}\n`).join(''));
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  for (const text of [`${entry('too long')}x`, entry('last')]) {
    terminal.paste(text);
    terminal.press('enter');
  }
  await expect.poll(() => project.read(file).endsWith(`${entry('last')}"\n`)).toBe(true);
  expect(project.read(file).match(/(?<=entry )\w+/g)).toEqual([...many(1000, (n) => `${n + 1001}`), 'last']);
});

test.runIf(FULL)('a paste of 10 MB is folded, and sent whole', async () => {
  const project = await cappedProject({}, ROOMY);
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  const text = 'a line of the log\n'.repeat(580_000);
  terminal.paste(text);
  await cursorLine(terminal).toBe('› [pasted 580000 lines]');
  terminal.press('enter');
  expect((await messagesOf(project, 1)).at(-1).content === text).toBe(true);
});

test.runIf(FULL)('16 tries run at once', async () => {
  const project = await createProject({ files: { 'a.txt': 'a' }, env: capped() });
  const step = ({ body }) => (body.messages.at(-1).role === 'tool' ? { text: 'Done.' } : write('out.txt', 'ok'));
  const { json, stderr } = await project.run(Array(32).fill(step), '--tries', '16', '--check', 'test -f out.txt');
  expect([json.tries.filter(({ passed }) => passed).length, stderr]).toEqual([16, '']);
});

test('a pane takes 100 kB, gives 10,000 lines, and a grid has 16', async () => {
  const project = await cappedProject();
  const tmux = startTmux(project);
  tmux.run('set-option', '-g', 'history-limit', '20000');
  const script = 'seq 12000; stty raw -echo; echo ready; head -c 100000 | wc -c; exec sleep 600';
  const pane = tmux.run('split-window', '-P', '-F', '#{pane_id}', script);
  await tmux.shows(pane, 'ready');
  const refusals = [
    [['send', pane, 'x'.repeat(100_001)], '100 kB'],
    [['read', pane, '--lines', '10001'], '10000'],
    [['grid', '17x1'], '16 panes'],
  ];
  for (const [args, named] of refusals) expect((await tmux.cli(['pane', ...args])).error.error).toContain(named);
  const { text } = (await tmux.cli(['pane', 'read', pane, '--lines', '10000'])).json;
  expect(text.split('\n')).toEqual([...many(9999, (n) => `${n + 2002}`), 'ready']);
  expect((await tmux.cli(['pane', 'send', pane, 'x'.repeat(100_000)])).code).toBe(0);
  await tmux.shows(pane, /ready\s+100000/);
});

test('one answer of watch stays near 128 kB, however far the journal has run ahead', async () => {
  const project = await cappedProject();
  await project.run([{ text: 'Done.' }]);
  const { cursor } = (await project.cli(['watch'])).json;
  const notice = (text) => `${JSON.stringify({ ts: new Date().toISOString(), type: 'notice', text })}\n`;
  const ahead = notice('x'.repeat(MB)) + notice('y'.repeat(1000)).repeat(FULL ? 200_000 : 10_000);
  project.write(project.journalPath(), project.read(project.journalPath()) + ahead);
  const first = (await project.cli(['watch', '--cursor', cursor])).json;
  expect(first).toMatchObject({ more: true, events: [{ text: expect.stringMatching(/^x.{1000,1999}$/) }] });
  const { stdout, json } = await project.cli(['watch', '--cursor', first.cursor]);
  expect([json.more, Math.round(stdout.length / 2 ** 13)]).toEqual([true, 16]);
});

test('a title of 200 characters is taken, and a longer one refused', async () => {
  const project = await cappedProject();
  await project.run([{ text: 'Done.' }]);
  expect((await project.cli(['rename', 'x'.repeat(201)])).error.error).toContain('200 characters');
  expect((await project.cli(['rename', 'x'.repeat(200)])).json.title).toHaveLength(200);
});

test('a message without end from an editor ends the program with the cause', async () => {
  const project = await cappedProject();
  const { code, error } = await flood(project.start(['acp'], { input: null }));
  expect([code, error.error]).toEqual([1, expect.stringContaining('over 32 MB')]);
});

test('a stopped tmux is given up after 10 s, and a stopped writer after 8', async () => {
  const project = await cappedProject({}, { script: [{ text: 'Thinking on', hangAfter: 1 }] });
  const tmux = startTmux(project);
  const { child } = project.start(['run', 'Go']);
  await messagesOf(project, 1);
  for (const pid of [tmux.pid, child.pid]) process.kill(pid, 'SIGSTOP');
  expect((await tmux.cli(['pane', 'list'], capped(50))).error.error).toContain('did not answer within 10 s');
  expect((await project.cli(['send', 'more'], { env: capped(50) })).error.code).toBe('unreachable');
});
