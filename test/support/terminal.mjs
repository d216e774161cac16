// The built program in a real pseudo-terminal, read through a terminal emulator.
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { expect, onTestFinished } from 'vitest';
import { BIN } from './project.mjs';

const KEYS = {
  enter: '\r',
  tab: '\t',
  'shift+tab': '\x1b[Z',
  escape: '\x1b',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
};

/** The bytes of a key named like `enter`, `ctrl+c` or `alt+b`. */
export function bytesOf(key) {
  if (key.startsWith('alt+')) return `\x1b${bytesOf(key.slice(4))}`;
  if (key.startsWith('ctrl+')) return String.fromCharCode(key.charCodeAt(5) & 31);
  return KEYS[key] ?? key;
}

/** Starts devstation with `args`, or another `program`, such as a shell that starts it. */
export function openTerminal(project, args = [], { columns = 100, rows = 30, env, cwd = project.root, program } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
  const child = spawn(program ?? process.execPath, program ? args : [BIN, ...args], {
    cols: columns,
    rows,
    cwd,
    env: { ...project.env, TERM: 'xterm-256color', ...env },
  });
  let running = true;
  const done = new Promise((resolve) => {
    child.onExit(({ exitCode, signal }) => {
      running = false;
      emulator.write('', () => resolve({ code: exitCode, signal }));
    });
  });
  onTestFinished(() => {
    if (running) child.kill('SIGKILL');
    return done;
  });

  /** Rows that the terminal wrapped are joined again. */
  function textFrom(first) {
    const buffer = emulator.buffer.active;
    let text = '';
    for (let row = first; row < buffer.length; row++) {
      const continues = buffer.getLine(row + 1)?.isWrapped;
      const line = buffer.getLine(row).translateToString(true);
      text += continues ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  }

  const terminal = {
    emulator,
    pid: child.pid,
    done,
    /** Every byte that the program wrote. */
    raw: '',
    screen: () => textFrom(emulator.buffer.active.baseY),
    /** The scrollback and the screen. */
    text: () => textFrom(0),
    cursor() {
      const { baseY, cursorX, cursorY } = emulator.buffer.active;
      const line = emulator.buffer.active.getLine(baseY + cursorY).translateToString(true);
      return { column: cursorX, row: cursorY, line: line.trimEnd() };
    },
    type: (text) => child.write(text),
    press: (...keys) => child.write(keys.map(bytesOf).join('')),
    paste: (text) => child.write(`\x1b[200~${text}\x1b[201~`),
    send: (line) => child.write(`${line}\r`),
    /** As when its window is closed. */
    hangUp: () => child.destroy(),
    resize(columns, rows) {
      emulator.resize(columns, rows);
      child.resize(columns, rows);
    },
    /** Waits until the screen or the scrollback holds this text or pattern. */
    shows: (expected) => expect.poll(terminal.text).toMatch(expected),
    hides: (expected) => expect.poll(terminal.screen).not.toMatch(expected),
    /** Waits for a question that takes answers, which one that has just opened does not, then presses the keys. */
    async answer(question, ...keys) {
      await expect.poll(terminal.screen).toMatch(question);
      await expect.poll(terminal.screen).toMatch(/Enter (chooses|sends)/);
      terminal.press(...keys);
    },
  };
  child.onData((data) => {
    terminal.raw += data;
    emulator.write(data);
  });
  return terminal;
}
