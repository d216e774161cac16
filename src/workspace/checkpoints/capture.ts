import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { resolve } from 'node:path';
import { attempt } from '../../host/attempt.ts';
import { errorCode } from '../../host/errors.ts';
import { ABSENT, type Content, type UnsavedReason } from './content.ts';
import { type Budget, LIMITS } from './limits.ts';
import { blobId, type Store } from './store.ts';

type CaptureOptions = {
  /** Without one, the file is among the few that a file tool or undo is about to change. */
  budget?: Budget;
  /** Bytes with this id can be had from the user's repository, so they are not copied. */
  lent?: string;
};

// The file may have become a link or a FIFO since it was looked at.
const READ_SAFELY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Undefined when nothing can be seen at the path. */
export const statOf = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

/** Joined, since a template would keep its five parts in memory. */
export const stampFrom = ({ ino, size, ctimeMs }: Stats): string => [ino, size, ctimeMs].join(':');

/** Git's index keeps the low 32 bits of an inode number, so only those are compared. */
export const isSameInode = (stamp: string, { ino }: Stats): boolean => Number.parseInt(stamp, 10) >>> 0 === ino >>> 0;

export const unsaved = (reason: UnsavedReason, stats: Stats | undefined): Content => ({
  kind: 'unsaved',
  reason,
  stamp: stats ? stampFrom(stats) : '',
});

/** Describes what is at `path`, and copies its bytes to the store. */
export function capture(store: Store, path: string, { budget, lent }: CaptureOptions = {}): Content {
  const stats = statOf(path);
  if (!stats || isSpeltOtherwise(path, stats)) return ABSENT;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.size > (budget ? LIMITS.fileBytes : LIMITS.editedFileBytes)) return unsaved('oversized', stats);
  if (!lent && budget?.(stats.size) === false) return unsaved('limit', stats);

  const bytes = bytesAt(path, stats);
  if (!bytes) return statOf(path) ? unsaved('unreadable', stats) : ABSENT;
  const stamp = stampFrom(stats);
  if (stats.isSymbolicLink()) return { kind: 'link', blob: store.save(bytes), stamp };
  const blob = blobId(bytes);
  if (blob === lent) return { kind: 'file', blob, mode, stamp, borrowedSize: bytes.length };
  if (lent && budget?.(stats.size) === false) return unsaved('limit', stats);
  return { kind: 'file', blob: store.save(bytes, blob), mode, stamp };
}

/** Where letter case is ignored, `a` still answers after `mv a A`, and undo would take the one file for two. */
function isSpeltOtherwise(path: string, stats: Stats): boolean {
  if (process.platform === 'linux' || stats.isSymbolicLink()) return false;
  const [asked, found] = [resolve(path).normalize(), realpathSync.native(path).normalize()];
  return asked !== found && asked.toLowerCase() === found.toLowerCase();
}

function bytesAt(path: string, stats: Stats): Buffer | undefined {
  let file: number | undefined;
  try {
    if (stats.isSymbolicLink()) return readlinkSync(path, 'buffer');
    if (!stats.isFile()) return undefined;
    file = openSync(path, READ_SAFELY);
    return readFileSync(file);
  } catch (error) {
    if (!errorCode(error)) throw error;
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
