import { PassThrough } from 'node:stream';
import { inert } from '../inert.ts';
import { type KeyListener, listenToKeys, questionScreen } from '../keyboard.ts';
import type { Key } from '../keys.ts';
import type { AskOptions } from './choice.ts';

/** What a prompt library is given in place of the real input, so that it never switches the terminal's modes. */
export type Widget = {
  input: PassThrough;
  output: NodeJS.WriteStream;
  /** Aborts when the user backs out. */
  signal: AbortSignal;
  press(key: Key): void;
  close(): void;
};

// Ctrl-C must not reach the libraries: it closes their readline, and on Node 24 enquirer then throws.
const BACK_OUT = ['escape', 'ctrl+c', 'ctrl+d'];
// These would submit a text early, or make the prompt behind the question act unseen.
const IGNORED = ['ctrl+j', 'alt+enter', 'tab', 'shift+tab', 'ctrl+o', 'ctrl+g', 'ctrl+l', 'ctrl+z'];

/** `onKey` decides which keys the widget gets. Default: all of them. */
export function openWidget({ signal, fleeting }: AskOptions<unknown>, onKey?: KeyListener): Widget {
  const screen = questionScreen();
  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode: () => {} });
  const backOut = new AbortController();
  let rowsDown = 0;

  // The libraries wrap their own lines, so their line breaks and cursor moves tell how far they have gone.
  function write(text: string): boolean {
    for (const [, count = 1, way] of text.matchAll(/\n|\x1b\[(\d+)([AB])/g)) rowsDown += way === 'A' ? -count : +count;
    return screen.write(text);
  }

  function press({ name, text }: Key): void {
    // Text goes as one key, so that a paste is drawn once and its line breaks submit nothing.
    const sequence = inert(text).replace(/[\n\t]+/g, ' ');
    if (name === 'text' || name === 'paste') input.emit('keypress', sequence, { sequence });
    else input.emit('data', text);
  }

  const stopListening = listenToKeys((key, passOn) => {
    if (BACK_OUT.includes(key.name)) backOut.abort();
    else if (!IGNORED.includes(key.name)) (onKey ?? press)(key, passOn);
  });

  return {
    input,
    output: new Proxy(screen, { get: (target, name) => (name === 'write' ? write : Reflect.get(target, name)) }),
    signal: AbortSignal.any([backOut.signal, signal ?? backOut.signal]),
    press,
    close() {
      screen.write(fleeting ? '\x1b[A\x1b[2K'.repeat(rowsDown) : '\n');
      stopListening();
    },
  };
}
