// Standard input as whole lines, for pipes and for terminals that cannot redraw.
import { createInterface, type Interface } from 'node:readline';

const unread: string[] = [];
let lines: Interface | undefined;
/** The last one gets the next line: a question can open while the prompt waits, when a turn is started from elsewhere. */
const readers: ((line: string | undefined) => void)[] = [];
let ended = false;

function onLine(line: string): void {
  const text = line.replace(/^\uFEFF/, '');
  const reader = readers.at(-1);
  if (reader) reader(text);
  else unread.push(text);
  // A terminal is read on, so that it is known which lines were typed before a question.
  if (!process.stdin.isTTY && !ended && readers.length === 0) lines?.pause();
}

function onClose(): void {
  ended = true;
  for (const reader of [...readers]) reader(undefined);
}

/** A line that arrives from now on. Undefined at the end of the input, or once the signal aborts. */
export function readNewLine(signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted || ended) return Promise.resolve(undefined);
  lines ??= createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY })
    .on('line', onLine)
    .on('close', onClose);
  lines.resume();
  return new Promise((resolve) => {
    const abort = (): void => reader(undefined);
    signal?.addEventListener('abort', abort);
    function reader(line: string | undefined): void {
      readers.splice(readers.indexOf(reader), 1);
      signal?.removeEventListener('abort', abort);
      resolve(line);
    }
    readers.push(reader);
  });
}

/** The oldest line that nobody has read. */
export async function readLine(signal?: AbortSignal): Promise<string | undefined> {
  return signal?.aborted ? undefined : (unread.shift() ?? readNewLine(signal));
}

export function unreadLine(line: string): void {
  unread.unshift(line);
}
