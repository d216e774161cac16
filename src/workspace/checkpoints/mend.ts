// What a kill or a full disk in the middle of undo or redo leaves behind.
import { rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Workspace } from '../../host/paths.ts';
import { removeDraftsIn, replaceFile, savedCopiesIn } from '../../host/replace-file.ts';
import { statOf } from './capture.ts';
import type { Change } from './content.ts';
import { obstacleAbove } from './plan.ts';
import { isInReach } from './reach.ts';
import { blobId, readOwnFile, type Store } from './store.ts';

/** Whether `bytes` can be what a write of `next` over `old` had got to. */
const isBetween = (bytes: Buffer, old: Buffer, next: Buffer): boolean =>
  bytes.length >= Math.min(old.length, next.length) && bytes.every((byte, at) => byte === old[at] || byte === next[at]);

/** A file with hard links is overwritten in place, so it can be torn. Returns the blobs of a file that is now whole. */
function makeWhole(store: Store, { path, before, after }: Change): string[] {
  if (before.kind !== 'file' || after.kind !== 'file') return [];
  const [old, next, bytes] = [store.read(before.blob), store.read(after.blob), readOwnFile(path)];
  if (!old || !next || !bytes) return [];
  if (!bytes.equals(old) && !bytes.equals(next)) {
    if (!isBetween(bytes, old, next)) return [];
    replaceFile(path, next, after.mode);
  }
  return [before.blob, after.blob];
}

/** Clears away temporary files and completes a write. Returns a note on whole copies that cannot be put in place. */
export async function mend(workspace: Workspace, store: Store, steps: Change[]): Promise<string | undefined> {
  const byFolder = new Map<string, Change[]>();
  for (const step of steps) {
    if (!(await isInReach(workspace, step.path))) continue;
    const path = resolve(workspace.root, step.path);
    if (!byFolder.has(dirname(path))) byFolder.set(dirname(path), []);
    byFolder.get(dirname(path))?.push({ ...step, path });
  }
  const left: string[] = [];
  for (const [folder, here] of byFolder) {
    if (!statOf(folder)?.isDirectory() || obstacleAbove(workspace, folder)) continue;
    removeDraftsIn(folder);
    const needless = here.flatMap((step) => makeWhole(store, step));
    for (const copy of savedCopiesIn(folder)) {
      const whole = readOwnFile(copy);
      if (whole && needless.includes(blobId(whole))) rmSync(copy);
      else left.push(copy);
    }
  }
  if (left.length === 0) return undefined;
  return `A write was cut short, and its file has changed since. What was being written is whole in ${left.join(', ')}.`;
}
