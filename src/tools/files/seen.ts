// What the model knows of a file: a fingerprint of its bytes, and `@N` after it while only N lines have been read.
// Content decides, not time stamps, so a `touch` or a stash and pop does not make a file unread.
import { crc32 } from 'node:zlib';
import { UserError } from '../../host/errors.ts';

export function fingerprint(bytes: Uint8Array): string {
  return `${bytes.length}-${crc32(bytes).toString(16)}`;
}

/** The record after reading lines `first` to `last`. Pages add up as long as they leave no gap. */
export function afterReading(
  record: string | undefined,
  bytes: Uint8Array,
  { first, last, isEnd }: { first: number; last: number; isEnd: boolean },
): string {
  const print = fingerprint(bytes);
  const [knownPrint, lines] = record?.split('@') ?? [];
  const known = knownPrint === print ? Number(lines ?? Number.POSITIVE_INFINITY) : 0;
  if (first > known + 1) return `${print}@${known}`;
  return isEnd || known === Number.POSITIVE_INFINITY ? print : `${print}@${Math.max(known, last)}`;
}

/** Replacing a whole file discards whatever the model has not seen in it. */
export function requireSeen(record: string | undefined, bytes: Uint8Array): void {
  if (bytes.length === 0) return;
  const [print, lines] = record?.split('@') ?? [];
  const refuse = (cause: string): UserError => new UserError('unread', `${cause}, or change just a part of it.`);
  if (!print) throw refuse('it exists and you have not read it. Read it first');
  if (print !== fingerprint(bytes)) throw refuse('it has changed since you read it. Read it again');
  if (lines) throw refuse(`you have read only part of it. Read on with offset=${Number(lines) + 1}`);
}
