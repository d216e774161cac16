// Runs a program in a 120x40 pane of a private tmux server, driven through tmux's control mode.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { endAll } from './processes.mjs';

const SEAM = 40;

const utf8 = (latin1) => Buffer.from(latin1, 'latin1').toString();

function startTmux(argv, { cwd, env }, onOutput) {
  const flags = ['-u', '-f', '/dev/null', '-S', `${env.TMPDIR}/tmux-${Date.now()}`, '-C'];
  const session = ['new-session', '-x', '120', '-y', '40', ...argv];
  const child = spawn('tmux', [...flags, ...session], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.on('error', () => {});
  const replies = [() => {}]; // the first reply is to new-session
  let block;
  const tmux = {
    exited: false,
    send: (line) =>
      new Promise((resolve) => {
        if (tmux.exited) return resolve('');
        replies.push(resolve);
        child.stdin.write(`${line}\n`);
      }),
  };
  // Latin-1 keeps one character for each byte, so output can be counted.
  createInterface({ input: child.stdout.setEncoding('latin1') })
    .on('line', (line) => {
      if (block && /^%(end|error) \d+ \d+/.test(line)) {
        replies.shift()(block.join('\n'));
        block = undefined;
      } else if (block) block.push(line);
      else if (line.startsWith('%begin ')) block = [];
      else if (line.startsWith('%output ')) onOutput(line.replace(/^%output \S+ /, '').replace(/\\\d{3}/g, '.'));
    })
    .on('close', () => {
      tmux.exited = true;
      for (const resolve of replies.splice(0)) resolve('');
    });
  return tmux;
}

function openTerminal(argv, place) {
  let captured;
  let recent = '';
  const awaited = new Map();
  const tmux = startTmux(argv, place, (output) => {
    terminal.bytes += output.length;
    // A text may straddle two pieces of output.
    recent = recent.slice(-SEAM) + output;
    for (const [text, at] of awaited) if (!at && utf8(recent).includes(text)) awaited.set(text, performance.now());
  });
  const terminal = {
    bytes: 0,
    send: tmux.send,
    type: (text) => tmux.send(`send-keys -l '${text}'`),
    press: (key, times = 1) => tmux.send(`send-keys -N ${times} ${key}`),
    async shows(text) {
      if (captured?.bytes !== terminal.bytes) captured = { bytes: terminal.bytes, text: tmux.send('capture-pane -p') };
      return utf8(await captured.text).includes(text);
    },
    /** Polls until `test` holds and returns the time at which it did. */
    async until(what, test, { timeoutMs = 60_000, everyMs = 5 } = {}) {
      for (const end = performance.now() + timeoutMs; !(await test()); await sleep(everyMs)) {
        if (tmux.exited) throw new Error(`exited while waiting for ${what}`);
        if (performance.now() > end)
          throw new Error(`timed out waiting for ${what}:\n${utf8(await tmux.send('capture-pane -p')).trim()}`);
      }
      return performance.now();
    },
    /** The time at which the program next writes `text`. Taken as the bytes arrive, so polling adds nothing. */
    async writes(text) {
      recent = '';
      awaited.set(text, undefined);
      await terminal.until(text, () => awaited.get(text));
      const at = awaited.get(text);
      awaited.delete(text);
      return at;
    },
  };
  return terminal;
}

/** Calls `use(terminal)` with the command running, and ends every process afterwards. */
export async function inTerminal(argv, place, use) {
  // The pane waits for Enter, so tmux's own start is not timed. With echo off, only the program can show a key.
  const gate = ['sh', '-c', 'stty -echo; echo waiting; read _; exec env -i "$@"', 'sh'];
  const variables = Object.entries(place.env).map((entry) => entry.join('='));
  const terminal = openTerminal([...gate, ...variables, ...argv], place);
  try {
    await terminal.send('set -g window-style "fg=#ffffff,bg=#000000"'); // lets tmux answer colour queries
    await terminal.until('the pane', () => terminal.shows('waiting'));
    terminal.startedAt = performance.now();
    await terminal.press('Enter');
    return await use(terminal);
  } finally {
    await endAll();
  }
}
