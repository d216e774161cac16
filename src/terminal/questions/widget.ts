import { PassThrough, Writable } from 'node:stream';
import { inert } from '../inert.ts';
import { type KeyListener, listenToKeys, questionScreen } from '../keyboard.ts';
import type { Key } from '../keys.ts';
import { columnsOf, createLiveRegion } from '../live-region.ts';
import { style } from '../style.ts';
import { widthOf, wrap } from '../width.ts';
import type { AskOptions } from './choice.ts';
import { createSheet } from './sheet.ts';

/** What a prompt library is given in place of the terminal, so that it never switches modes or moves the real cursor. */
export type Widget = {
  input: PassThrough;
  output: Writable;
  /** Aborts when the user backs out. */
  signal: AbortSignal;
  press(key: Key): void;
  close(): void;
};

// Ctrl-C must not reach the libraries: it closes their readline, and on Node 24 enquirer then throws.
const BACK_OUT = ['escape', 'ctrl+c', 'ctrl+d'];
// These would submit a text early, or make the prompt behind the question act unseen.
const IGNORED = ['ctrl+j', 'alt+enter', 'tab', 'shift+tab', 'ctrl+o', 'ctrl+g', 'ctrl+l', 'ctrl+z'];

export const GUTTER = `${style.cyan('│')}  `;

function fitted(rows: string[], columns: number): string[] {
  return rows.slice(0, rows.findLastIndex(Boolean) + 1).flatMap((row) => {
    if (widthOf(row) <= columns) return row;
    return wrap(row, columns - widthOf(GUTTER)).map((part, index) => (index > 0 ? GUTTER + part : part));
  });
}

/** `onKey` decides which keys the widget gets. Default: all of them. */
export function openWidget({ signal, fleeting }: AskOptions<unknown>, onKey?: KeyListener): Widget {
  const screen = questionScreen();
  const region = createLiveRegion(screen);
  const sheet = createSheet();
  const backOut = new AbortController();
  let frame: NodeJS.Immediate | undefined;
  let isOpen = true;

  const shown = (): string[] => fitted(sheet.rows, columnsOf(screen));
  // Each question marks the place of typing itself.
  const draw = (): void => void (isOpen && region.update({ live: shown(), hideCursor: true }));

  function write(chunk: Buffer, _encoding: string, done: () => void): void {
    sheet.write(String(chunk));
    clearImmediate(frame);
    frame = setImmediate(draw);
    done();
  }

  const input = Object.assign(new PassThrough(), { isTTY: true, setRawMode: () => {} });
  const output = Object.assign(new Writable({ write }), { isTTY: true, columns: 1e6, rows: screen.rows || 24 });

  function press({ name, text }: Key): void {
    // Text goes as one key, so that a paste is drawn once and its line breaks submit nothing.
    const sequence = inert(text).replace(/[\n\t]+/g, ' ');
    if (name === 'text' || name === 'paste') input.emit('keypress', sequence, { sequence });
    else input.emit('data', text);
  }

  screen.on('resize', draw);
  const stopListening = listenToKeys((key, passOn) => {
    if (BACK_OUT.includes(key.name)) backOut.abort();
    else if (!IGNORED.includes(key.name)) (onKey ?? press)(key, passOn);
  });

  return {
    input,
    output,
    signal: AbortSignal.any([backOut.signal, signal ?? backOut.signal]),
    press,
    close() {
      isOpen = false;
      screen.off('resize', draw);
      region.update({ print: fleeting ? '' : `${shown().join('\n')}\n\n`, live: [] });
      stopListening();
    },
  };
}
