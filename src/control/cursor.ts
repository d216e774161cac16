// A place in one journal, as text that a caller hands back.
import { statSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import { markAt } from '../journal/read.ts';

/** `quiet` counts the checks in a row that found nothing new, since no process remembers them between calls. */
export type Cursor = { id: string; offset: number; quiet: number };

const CURSOR = /^([\w-]+)\.(\d{1,15})\.([a-z\d]+)\.(\d{1,9})$/;
const FRESH_START = 'Leave out --cursor to get a new one.';

export const cursorText = (path: string, { id, offset, quiet }: Cursor): string =>
  [id, offset, markAt(path, offset), quiet].join('.');

export function parseCursor(text: string): Cursor & { mark: string } {
  const [, id, offset, mark = '', quiet] = CURSOR.exec(text.trim()) ?? [];
  if (!id) throw new UserError('bad-cursor', `That is not a cursor that \`watch\` printed. ${FRESH_START}`);
  return { id, offset: Number(offset), mark, quiet: Number(quiet) };
}

export function checkCursor(cursor: Cursor & { mark: string }, id: string, path: string): void {
  if (cursor.id !== id) {
    throw new UserError(
      'foreign-cursor',
      `That cursor belongs to conversation ${cursor.id}, not ${id}. ${FRESH_START}`,
    );
  }
  if (cursor.offset > statSync(path).size || cursor.mark !== markAt(path, cursor.offset)) {
    throw new UserError('stale-cursor', `That cursor no longer fits the journal of ${id}. ${FRESH_START}`);
  }
}
