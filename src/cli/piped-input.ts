import { fstatSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../host/errors.ts';
import { decodeText } from '../host/text.ts';

const LARGEST_INPUT = 10 * 2 ** 20;
/** A caller may leave stdin open and never write, so the first byte gets only this long. */
const GRACE_MS = 150;

type PipedInput = { text: string } | { late: Promise<string> };

/** Text piped to the program. Unless `wait` is set, a silent pipe gives `late`, which may never settle. */
export async function readPipedInput(wait: boolean, signal: AbortSignal): Promise<PipedInput> {
  const stats = fstatSync(0);
  if (stats.isCharacterDevice()) return { text: '' };
  const chunks: Buffer[] = [];
  const whole = (async () => {
    let size = 0;
    for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > LARGEST_INPUT) {
        throw new UserError('too-large', 'The piped input is over 10 MB. Save it to a file and name that in the goal.');
      }
      chunks.push(chunk);
    }
    return (await decodeText(Buffer.concat(chunks))).replaceAll('\r\n', '\n').trimEnd();
  })();
  // On a busy machine the time can pass before what is already in the pipe has been read.
  const grace = sleep(GRACE_MS)
    .then(() => setImmediate())
    .then(() => setImmediate(false));
  const ended = await Promise.race([whole.then(() => true), grace]);
  return ended || wait || stats.isFile() || chunks.length > 0 ? { text: await whole } : { late: whole };
}
