import { expect, test } from 'vitest';
import { BIN, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { cursorLine, messagesOf } from './support.mjs';

// Loaded ahead of the program: tells the test its process id, and throws on request.
const PROBE = `require('fs').writeFileSync('pid', String(process.pid));
process.on('SIGUSR2', () => { throw new Error('a crash'); });`;

/** The session under a shell with job control, which reports the terminal's settings before and after. */
async function underShell(script, afterwards = '', { words = '', shown = 'test-model' } = {}) {
  const project = await createProject({ script, files: { 'probe.cjs': PROBE } });
  const line = `set -m; echo earlier output; before=$(stty -g); "$0" -r ./probe.cjs "$1" ${words}
    test "$before" = "$(stty -g)" && echo settings restored; ${afterwards}`;
  const terminal = openTerminal(project, ['-c', line, process.execPath, BIN], { program: 'sh' });
  await terminal.shows(shown);
  expect(terminal.emulator.modes.bracketedPasteMode).toBe(true);
  return { project, terminal, signal: (name) => process.kill(Number(project.read('pid')), name) };
}

async function expectRestored(terminal) {
  await terminal.shows('settings restored');
  expect(terminal.emulator.modes.bracketedPasteMode).toBe(false);
  expect(terminal.raw.lastIndexOf('\x1b[<u')).toBeGreaterThan(terminal.raw.lastIndexOf('\x1b[>5u'));
  expect(terminal.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.raw.lastIndexOf('\x1b[?25l'));
}

test('it starts on a cleared screen with the scrollback kept, and Ctrl-C twice leaves', async () => {
  const { terminal } = await underShell([]);
  expect(terminal.screen()).toMatch(/^── test-model/);
  expect(terminal.text()).toMatch(/^earlier output\n── test-model/);
  terminal.press('ctrl+c', 'ctrl+c');
  await expectRestored(terminal);
});

test.each(['SIGTERM', 'SIGHUP'])('%s ends the turn properly and restores the terminal', async (name) => {
  const { project, terminal, signal } = await underShell([{ text: 'Thinking on', hangAfter: 1 }]);
  terminal.send('go');
  await messagesOf(project, 1);
  signal(name);
  await expectRestored(terminal);
  expect(project.events().at(-1)).toMatchObject({ type: 'turn.ended', outcome: 'interrupted' });
});

test('a crash during a question restores the terminal', async () => {
  const { terminal, signal } = await underShell([{ shell: 'git tag one' }]);
  terminal.send('go');
  await terminal.shows('Allow this?');
  signal('SIGUSR2');
  await expectRestored(terminal);
  expect(terminal.text()).toContain('a crash');
});

test.each(['SIGTERM', 'SIGUSR2'])('%s during a question of run restores the terminal', async (name) => {
  const { terminal, signal } = await underShell([{ shell: 'git tag one' }], '', {
    words: 'run go',
    shown: 'Allow this?',
  });
  signal(name);
  await expectRestored(terminal);
});

test('Ctrl-Z gives the terminal back, and fg brings back the draft', async () => {
  const { terminal } = await underShell([], 'read line; fg');
  terminal.press('half', 'ctrl+z');
  await expectRestored(terminal);
  terminal.press('enter');
  await cursorLine(terminal).toBe('› half');
  terminal.press('ctrl+a', 'a ');
  await cursorLine(terminal).toBe('› a half');
});

test('closing the terminal ends the running command and the turn', async () => {
  const project = await createProject({ script: [{ shell: 'echo up$((1 + 1)); sleep 600' }] });
  const terminal = openTerminal(project, ['-y', 'start it']);
  await terminal.shows('up2');
  terminal.hangUp();
  await expect.poll(() => project.events().at(-1)).toMatchObject({ type: 'turn.ended', outcome: 'interrupted' });
  await terminal.done;
});
