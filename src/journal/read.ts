import { closeSync, openSync, readSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import { type Conversation, emptyConversation } from './conversation.ts';
import { JOURNAL_FORMAT, type JournalEvent } from './events.ts';
import { fold } from './fold.ts';

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;
const MARKED_BYTES = 256;

export function parseEvent(line: string): JournalEvent | undefined {
  try {
    // trim() also takes the BOM that an editor may have added.
    const event = JSON.parse(line.trim()) as JournalEvent | null;
    return typeof event?.type === 'string' ? event : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Passes on each whole record from byte `offset`, and returns the offset to go on from. It needs no lock.
 * A damaged line is passed on as a notice, so that it costs only itself.
 */
export function readEvents(
  path: string,
  offset: number,
  onEvent: (event: JournalEvent) => void,
  until = Number.POSITIVE_INFINITY,
): number {
  const file = openSync(path, 'r');
  let ts = '';
  try {
    for (let size = CHUNK_BYTES; ; ) {
      const chunk = Buffer.allocUnsafe(size);
      const length = readSync(file, chunk, 0, Math.min(size, until - offset), offset);
      const end = chunk.subarray(0, length).lastIndexOf(NEWLINE) + 1;
      for (const line of chunk.toString('utf8', 0, end).split('\n')) {
        if (!line.trim()) continue;
        const event = parseEvent(line) ?? { type: 'notice', ts, text: `A damaged line of ${path} was skipped.` };
        if (event.type === 'conversation.started' && event.format > JOURNAL_FORMAT) {
          throw new UserError('format', `${path} was written by a newer devstation. Upgrade to open it.`);
        }
        ts = event.ts;
        onEvent(event);
      }
      offset += end;
      if (length < size) return offset;
      size = end === 0 ? size * 4 : CHUNK_BYTES;
    }
  } finally {
    closeSync(file);
  }
}

/** Fewer than `length` where the file ends sooner. */
export function bytesAt(path: string, offset: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

/** A short hash of what comes before `offset`, to tell later that the journal has only grown since. */
export function markAt(path: string, offset: number): string {
  const length = Math.min(offset, MARKED_BYTES);
  let hash = 0x811c9dc5;
  for (const byte of bytesAt(path, offset - length, length)) hash = Math.imul(hash ^ byte, 0x1000193);
  return (hash >>> 0).toString(36);
}

/** Folds a whole journal. `offset` is where a follower goes on. */
export function readJournal(
  path: string,
  id: string,
  onEvent?: (event: JournalEvent) => void,
): { conversation: Conversation; offset: number } {
  const conversation = emptyConversation(id);
  const offset = readEvents(path, 0, (event) => {
    try {
      fold(conversation, event);
    } catch {
      throw new UserError('damaged', `${path} holds a malformed ${event.type} record. Remove that line to open it.`);
    }
    onEvent?.(event);
  });
  return { conversation, offset };
}
