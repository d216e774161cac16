import { closeSync, openSync, readSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import { type Conversation, emptyConversation } from './conversation.ts';
import { JOURNAL_FORMAT, type JournalEvent } from './events.ts';
import { fold } from './fold.ts';

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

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
export function readEvents(path: string, offset: number, onEvent: (event: JournalEvent) => void): number {
  const file = openSync(path, 'r');
  let ts = '';
  try {
    for (let size = CHUNK_BYTES; ; ) {
      const chunk = Buffer.allocUnsafe(size);
      const length = readSync(file, chunk, 0, size, offset);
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
