// Reads git's index, versions 2 to 4. Asking git for the same facts takes megabytes of text in a large repository.
import type { Stats } from 'node:fs';
import type { FileContent } from './content.ts';
import { LIMITS } from './limits.ts';
import { splitPath } from './names.ts';

/** A tracked path whose bytes the index does not vouch for. */
export const NOT_LENT = -1;

/** Folder, then name, then where the entry starts in the index, or NOT_LENT. */
export type Tracked = Map<string, Map<string, number>>;

const FIELD = { ctime: 0, ctimeNanos: 4, inode: 20, mode: 24, size: 36, blob: 40, flags: 60, name: 62 };
const EXTENDED = 0x40;
// Assumed unchanged, left out of a sparse checkout, only announced with `add -N`, or in a merge conflict.
const DOUBTFUL = 0xf0;
const REGULAR_FILE = 0b1000;
const NOT_ASCII = /[\x80-\xff]/;

export const entryCount = (index: Buffer): number =>
  index.length > 12 && index.toString('latin1', 0, 4) === 'DIRC' ? index.readUInt32BE(8) : 0;

/** `pause` is awaited every few milliseconds. */
export async function trackedIn(index: Buffer, pause: () => Promise<void>): Promise<Tracked> {
  const tracked: Tracked = new Map();
  const namesIn = (folder: string): Map<string, number> => {
    if (!tracked.has(folder)) {
      tracked.set(folder, new Map());
      namesIn(splitPath(folder)[0]);
    }
    return tracked.get(folder) as Map<string, number>;
  };
  // Entries are sorted, so most share their folder with the one before.
  let prefix = '';
  let names = namesIn('');
  await eachEntry(index, pause, (path, at) => {
    if (!path.startsWith(prefix) || path.includes('/', prefix.length)) {
      prefix = path.slice(0, path.lastIndexOf('/') + 1);
      names = namesIn(prefix.slice(0, -1));
    }
    names.set(path.slice(prefix.length), isLendable(index, at) ? at : NOT_LENT);
  });
  return tracked;
}

async function eachEntry(
  index: Buffer,
  pause: () => Promise<void>,
  visit: (path: string, at: number) => void,
): Promise<void> {
  const sharesPrefixes = index[7] === 4;
  const text = index.toString('latin1');
  let raw = '';
  for (let left = entryCount(index), at = 12; left > 0 && at + FIELD.name + 2 < text.length; left--) {
    if (left % 2048 === 0) await pause();
    let start = at + FIELD.name + (text.charCodeAt(at + FIELD.flags) & EXTENDED ? 2 : 0);
    let shared = '';
    if (sharesPrefixes) {
      let dropped = text.charCodeAt(start) & 0x7f;
      while (text.charCodeAt(start++) & 0x80) dropped = ((dropped + 1) << 7) | (text.charCodeAt(start) & 0x7f);
      shared = raw.slice(0, raw.length - dropped);
    }
    const end = text.indexOf('\0', start);
    if (end < 0) return;
    raw = shared + text.slice(start, end);
    visit(NOT_ASCII.test(raw) ? Buffer.from(raw, 'latin1').toString() : raw, at);
    at = sharesPrefixes ? end + 1 : at + ((end - at + 8) & ~7);
  }
}

const isLendable = (index: Buffer, at: number): boolean =>
  ((index[at + FIELD.flags] ?? 0) & DOUBTFUL) === 0 &&
  (index[at + FIELD.mode + 2] ?? 0) >> 4 === REGULAR_FILE &&
  sizeAt(index, at) <= LIMITS.fileBytes;

export const blobAt = (index: Buffer, at: number): string => index.toString('hex', at + FIELD.blob, at + FIELD.flags);
export const sizeAt = (index: Buffer, at: number): number => index.readUInt32BE(at + FIELD.size);

/** Git keeps only the executable bit, so the other permissions are those of the file `now`, or the usual ones. */
export function lentContent(index: Buffer, at: number, now?: Stats): FileContent {
  const usual = index.readUInt32BE(at + FIELD.mode) & 0o777;
  const keepsMode = now?.isFile() && (process.platform === 'win32' || ((now.mode ^ usual) & 0o100) === 0);
  return {
    kind: 'file',
    blob: blobAt(index, at),
    mode: now && keepsMode ? now.mode & 0o7777 : usual,
    stamp: String(index.readUInt32BE(at + FIELD.inode)),
    borrowedSize: sizeAt(index, at),
  };
}

export function isAsIndexed(index: Buffer, at: number, { ctimeMs, size }: Stats): boolean {
  const indexedAt = index.readUInt32BE(at + FIELD.ctime) * 1e3 + index.readUInt32BE(at + FIELD.ctimeNanos) / 1e6;
  return Math.abs(indexedAt - ctimeMs) < 0.01 && size === sizeAt(index, at);
}
