// Standard input as whole lines, for pipes and for terminals that cannot redraw.
import { createInterface, type Interface } from 'node:readline';

const unread: string[] = [];
let lines: Interface | undefined;
let reader: ((line: string | undefined) => void) | undefined;
let ended = false;

function onLine(line: string): void {
  const text = line.replace(/^\uFEFF/, '');
  if (reader) reader(text);
  else unread.push(text);
  // A terminal is read on, so that it is known which lines were typed before a question.
  if (!process.stdin.isTTY && !ended) lines?.pause();
}

function onClose(): void {
  ended = true;
  reader?.(undefined);
}

/** A line that arrives from now on. Undefined at the end of the input, or once the signal aborts. */
export function readNewLine(signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted || ended) return Promise.resolve(undefined);
  lines ??= createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY })
    .on('line', onLine)
    .on('close', onClose);
  lines.resume();
  return new Promise((resolve) => {
    const abort = (): void => reader?.(undefined);
    signal?.addEventListener('abort', abort);
    reader = (line) => {
      reader = undefined;
      signal?.removeEventListener('abort', abort);
      resolve(line);
    };
  });
}

/** The oldest line that nobody has read. */
export async function readLine(signal?: AbortSignal): Promise<string | undefined> {
  return signal?.aborted ? undefined : (unread.shift() ?? readNewLine(signal));
}

export function unreadLine(line: string): void {
  unread.unshift(line);
}
