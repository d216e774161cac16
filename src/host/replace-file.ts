import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError, errorCode, UserError } from './errors.ts';
import { realPath } from './real-path.ts';

/**
 * Gives a file new content, or creates it and its folders. A kill or a full disk leaves the old content or the new.
 * Links and the owner are kept, and so are the permissions unless `mode` is given.
 */
export function replaceFile(path: string, bytes: Uint8Array, mode?: number): void {
  const target = realPath(process.cwd(), path);
  const old = fs.statSync(target, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new UserError('file', `${path} is not a regular file, so it cannot be written.`);
  if (!old) fs.mkdirSync(dirname(target), { recursive: true });

  const draft = draftBeside(target);
  const wholeCopy = draftBeside(target, 'saved');
  let isTorn = false;
  try {
    if (writeDraft(draft, bytes, old, mode ?? old?.mode)) {
      fs.renameSync(draft, target);
      return;
    }
    // After a kill or a failure in the middle of this, the draft is the only whole copy.
    if (fs.existsSync(draft)) fs.renameSync(draft, wholeCopy);
    overwrite(target, bytes, mode, () => (isTorn = fs.existsSync(wholeCopy)));
  } catch (error) {
    Object.assign(error as Error, { path: target });
    if (isTorn) throw new UserError('file', `${describeError(error).message} ${savedCopiesNote([target])}`);
    for (const leftover of [draft, wholeCopy]) fs.rmSync(leftover, { force: true });
    throw error;
  }
  fs.rmSync(wholeCopy, { force: true });
}

/** An unused name in the same folder, so that a rename never crosses file systems. `saved` is for an only copy. */
export function draftBeside(path: string, kind: 'tmp' | 'saved' = 'tmp'): string {
  return join(dirname(path), `.devstation-${Math.random().toString(36).slice(2)}.${kind}`);
}

function leftoversIn(folder: string, kind: 'tmp' | 'saved'): string[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const isLeftover = (name: string): boolean => /^\.devstation-\w+\.(\w+)$/.exec(name)?.[1] === kind;
  return names.filter(isLeftover).map((name) => join(folder, name));
}

/** Clears away what a kill left while a file in this folder was being replaced. */
export function removeDraftsIn(folder: string): void {
  for (const draft of leftoversIn(folder, 'tmp')) fs.rmSync(draft);
}

export const savedCopiesIn = (folder: string): string[] => leftoversIn(folder, 'saved');

/** Names the copies that a kill left beside these files. They are never removed, since one may be the only whole copy. */
export function savedCopiesNote(paths: string[]): string | undefined {
  const copies = [...new Set(paths.map(dirname))].flatMap(savedCopiesIn);
  if (copies.length === 0) return undefined;
  return `A change to ${paths.join(', ')} was cut short and may be partly made. The new content, or a file that was being moved or deleted, is whole in ${copies.join(', ')}. Compare them before you delete that.`;
}

/** Whether the draft can take the old file's place. It cannot stand in for hard links or for another user's file. */
function writeDraft(draft: string, bytes: Uint8Array, old: fs.Stats | undefined, mode: number | undefined): boolean {
  try {
    fs.writeFileSync(draft, bytes, { flag: 'wx', mode: mode === undefined ? 0o666 : 0o600 });
    const made = fs.statSync(draft);
    if (old && (made.uid !== old.uid || made.gid !== old.gid)) fs.chownSync(draft, old.uid, old.gid);
    if (mode !== undefined) fs.chmodSync(draft, mode & 0o7777);
    return !old || old.nlink === 1;
  } catch (error) {
    if (old && ['EPERM', 'EACCES', 'EINVAL', 'ENOTSUP'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

/** The file grows first, so on most file systems a full disk stops the write before any old byte changes. */
function overwrite(path: string, bytes: Uint8Array, mode: number | undefined, onTearing: () => void): void {
  const file = fs.openSync(path, 'r+');
  const { size } = fs.fstatSync(file);
  const write = (from: number, to: number): void => {
    for (let at = from; at < to; ) at += fs.writeSync(file, bytes, at, to - at, at);
  };
  let length = size;
  try {
    write(size, bytes.length);
    onTearing();
    write(0, Math.min(size, bytes.length));
    length = bytes.length;
    if (mode !== undefined) fs.fchmodSync(file, mode & 0o7777);
  } finally {
    fs.ftruncateSync(file, length);
    fs.closeSync(file);
  }
}
