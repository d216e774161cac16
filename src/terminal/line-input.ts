// Standard input as whole lines, for pipes and for terminals that cannot redraw.
import { createInterface, type Interface } from 'node:readline';

type Reader = (line: string | undefined) => void;

const unread: string[] = [];
const readers: Reader[] = [];
let lines: Interface | undefined;
let ended = false;

function open(): Interface {
  return createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY })
    .on('line', (line) => {
      const text = line.replace(/^\uFEFF/, '');
      const reader = readers.at(-1);
      if (reader) reader(text);
      else unread.push(text);
    })
    .on('close', () => {
      ended = true;
      for (const reader of [...readers]) reader(undefined);
    });
}

/** The next line goes to the latest caller. Undefined at the end of the input, or once the signal aborts. */
export function readLine(signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  if (unread.length > 0 || ended) return Promise.resolve(unread.shift());
  lines = (lines ?? open()).resume();
  return new Promise((resolve) => {
    const abort = (): void => reader(undefined);
    const reader: Reader = (line) => {
      readers.splice(readers.indexOf(reader), 1);
      signal?.removeEventListener('abort', abort);
      if (readers.length === 0 && !ended) lines?.pause();
      resolve(line);
    };
    readers.push(reader);
    signal?.addEventListener('abort', abort);
  });
}

export function unreadLine(line: string): void {
  unread.unshift(line);
}
