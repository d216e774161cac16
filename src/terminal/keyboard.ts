// The one owner of the terminal's input. The prompt and every question get their keys from here.
import { createKeyDecoder, type Key } from './keys.ts';

/** `passOn` hands the key to the listener underneath, such as the prompt behind a question. */
export type KeyListener = (key: Key, passOn: () => void) => void;

// Bracketed paste, then two ways to report Shift+Enter: kitty's and xterm's.
const MODES_ON = '\x1b[?2004h\x1b[>5u\x1b[>4;2m';
const MODES_OFF = '\x1b[>4m\x1b[<u\x1b[?2004l\x1b[?25h';

const listeners: KeyListener[] = [];
const decoder = createKeyDecoder((key) => {
  if (key.name === 'text' || key.name === 'paste' || key.name === 'backspace') typedAt = Date.now();
  if (key.name === 'enter' && listeners.length === 1) typedAt = 0;
  deliver(key, listeners.length - 1);
});
let cancelFlush = (): void => {};
let typedAt = 0;
let typedAhead = false;
let wasLent = false;

/** Where questions are drawn: stdout, unless that is taken by a pipe. */
export function questionScreen(): NodeJS.WriteStream {
  return process.stdout.isTTY ? process.stdout : process.stderr;
}

export function msSinceTyping(): number {
  return Date.now() - typedAt;
}

function deliver(key: Key, depth: number): void {
  listeners[depth]?.(key, () => deliver(key, depth - 1));
}

function onData(chunk: string): void {
  cancelFlush();
  wasLent = false;
  // Before raw mode, the terminal turned Enter into a line feed.
  decoder.write(typedAhead ? chunk.replaceAll('\n', '\r') : chunk);
  const patience = decoder.patienceMs();
  if (patience) cancelFlush = afterSilence(patience, decoder.flush);
}

/** Resolves once the keys that are already waiting have been delivered. */
export function waitingKeysRead(): Promise<void> {
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}

/**
 * A timer that a key can still cancel if it came in time but, on a busy machine, has not been read yet.
 * Returns the way to cancel it.
 */
export function afterSilence(milliseconds: number, action: () => void): () => void {
  let isWanted = true;
  const timer = setTimeout(() => waitingKeysRead().then(() => isWanted && action()), milliseconds);
  return () => {
    isWanted = false;
    clearTimeout(timer);
  };
}

function takeTerminal(): void {
  process.stdin.setRawMode(true).setEncoding('utf8').on('data', onData).resume();
  questionScreen().write(MODES_ON);
  process.on('exit', releaseTerminal);
  typedAhead = true;
  void waitingKeysRead().then(() => {
    typedAhead = false;
  });
}

function releaseTerminal(): void {
  process.off('exit', releaseTerminal);
  questionScreen().write(MODES_OFF);
  process.stdin.off('data', onData).pause().setRawMode(false);
}

/** The latest listener gets the keys. Returns the way to stop, which restores the terminal after the last one. */
export function listenToKeys(listener: KeyListener): () => void {
  if (listeners.push(listener) === 1) takeTerminal();
  return () => {
    listeners.splice(listeners.indexOf(listener), 1);
    if (listeners.length === 0) releaseTerminal();
  };
}

/**
 * Whether a SIGINT was meant for a program that borrowed the terminal. It reaches us too, and can do so after the news
 * that the program has ended, so this holds until the next key.
 */
export const isInterruptForBorrower = (): boolean => wasLent;

/** Gives the terminal, in its usual state, to an editor or the shell until `work` settles. */
export async function lendTerminal<Result>(work: () => Promise<Result>): Promise<Result> {
  wasLent = true;
  releaseTerminal();
  try {
    return await work();
  } finally {
    takeTerminal();
  }
}
