// Standard input as whole lines, for pipes and for terminals that cannot redraw.
import { createInterface, type Interface } from 'node:readline';
import { UserError } from '../host/errors.ts';

const LONGEST_LINE = 10 * 2 ** 20;

const unread: string[] = [];
let lines: Interface | undefined;
/** The last one gets the next line: a question can open while the prompt waits, when a turn is started from elsewhere. */
const readers: ((line: string | undefined) => void)[] = [];
let ended = false;
let lineLength = 0;

function onLine(line: string): void {
  const text = line.replace(/^\uFEFF/, '');
  const reader = readers.at(-1);
  if (reader) reader(text);
  else unread.push(text);
  // A terminal is read on, so that it is known which lines were typed before a question.
  if (!process.stdin.isTTY && !ended && readers.length === 0) lines?.pause();
}

/** readline would gather a line without end. */
function measure(chunk: Buffer): void {
  lineLength = chunk.includes('\n') ? chunk.length - chunk.lastIndexOf('\n') - 1 : lineLength + chunk.length;
  if (lineLength > LONGEST_LINE) lines?.close();
}

function open(): Interface {
  process.stdin.on('data', measure);
  return createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY })
    .on('line', onLine)
    .on('close', onClose);
}

function onClose(): void {
  ended = true;
  for (const reader of [...readers]) reader(undefined);
}

/** A line that arrives from now on. Undefined at the end of the input, or once the signal aborts. */
export function readNewLine(signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted || ended) return Promise.resolve(undefined);
  lines ??= open();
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
  const line = signal?.aborted ? undefined : (unread.shift() ?? (await readNewLine(signal)));
  if (line !== undefined || lineLength <= LONGEST_LINE) return line;
  throw new UserError('too-large', 'A line of the input is over 10 MB. Save it to a file and name that.');
}

export function unreadLine(line: string): void {
  unread.unshift(line);
}
