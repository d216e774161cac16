import { PassThrough } from 'node:stream';
import { inert } from '../inert.ts';
import { listenToKeys, questionScreen } from '../keyboard.ts';
import type { Key } from '../keys.ts';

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
export function openWidget(signal?: AbortSignal, onKey?: (key: Key, passOn: () => void) => void): Widget {
  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode: () => {} });
  const backOut = new AbortController();

  function press({ name, text }: Key): void {
    if (name !== 'text' && name !== 'paste') return void input.emit('data', text);
    // As one key, so that a paste is drawn once and its line breaks submit nothing.
    const sequence = inert(text).replace(/[\n\t]+/g, ' ');
    input.emit('keypress', sequence, { sequence });
  }

  const close = listenToKeys((key, passOn) => {
    if (BACK_OUT.includes(key.name)) backOut.abort();
    else if (!IGNORED.includes(key.name)) (onKey ?? press)(key, passOn);
  });
  return {
    input,
    output: questionScreen(),
    signal: AbortSignal.any([backOut.signal, signal ?? backOut.signal]),
    press,
    close,
  };
}
