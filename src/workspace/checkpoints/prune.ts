import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statePath, type Workspace } from '../../host/paths.ts';
import { statOf } from './capture.ts';
import { LIMITS } from './limits.ts';
import { diskBytes, readOwnFile, writeOwnFile } from './store.ts';

/** A turn that has been open this long was killed. */
const ABANDONED_MS = 24 * 3600 * 1000;
/** A turn that is running may not have written down its newest copies yet. */
const FRESH_MS = 60_000;

/** A file that refers to contents. */
type Holder = { path: string; size: number; usedAt: number };

/** Keeps a running total, so that the store is searched only once it is over its cap. */
export function accountFor(workspace: Workspace, addedBytes: number, log?: string): void {
  const logSize = log === undefined ? undefined : statOf(log)?.size;
  const added = addedBytes + (logSize === undefined ? 0 : diskBytes(logSize));
  if (added === 0) return;
  const path = statePath(workspace, 'checkpoints', 'size');
  const total = Math.max(0, Number(readOwnFile(path)?.toString()) || 0) + added;
  writeOwnFile(path, String(total > LIMITS.storeBytes ? prune(workspace) : total));
}

/** Drops contents that nothing refers to, and the oldest checkpoints, down to 3/4 of the cap. Returns the new size. */
function prune(workspace: Workspace): number {
  const objects = statePath(workspace, 'checkpoints', 'objects');
  const unclaimed = new Map(namesIn(objects).map((name) => [name, statOf(join(objects, name))]));
  const dropped = new Set<string>();
  let total = 0;
  let isFull = false;

  for (const { path, size, usedAt } of holdersIn(workspace).sort((a, b) => b.usedAt - a.usedAt)) {
    const text = readOwnFile(path)?.toString() ?? '';
    const blobs = new Set(text.match(/(?<="blob":")[0-9a-f]{40}/g)?.filter((blob) => unclaimed.has(blob)));
    const cost = [...blobs].reduce((sum, blob) => sum + diskBytes(unclaimed.get(blob)?.size ?? 0), diskBytes(size));
    isFull ||= total > 0 && total + cost > LIMITS.storeBytes * 0.75 && usedAt !== Number.MAX_VALUE;
    if (isFull) {
      rmSync(path, { force: true });
      for (const blob of blobs) dropped.add(blob);
    } else {
      total += cost;
      for (const blob of blobs) unclaimed.delete(blob);
    }
  }
  for (const [name, stats] of unclaimed) {
    if (stats && !dropped.has(name) && Date.now() - stats.mtimeMs < FRESH_MS) total += diskBytes(stats.size);
    else rmSync(join(objects, name), { recursive: true, force: true });
  }
  return total;
}

/** Those of a running turn count as the newest of all. The list of undos lasts as long as any log beside it. */
function holdersIn(workspace: Workspace): Holder[] {
  const store = statePath(workspace, 'checkpoints');
  const holder = (path: string, usedAt?: number): Holder[] => {
    const stats = statOf(path);
    return stats?.isFile() ? [{ path, size: stats.size, usedAt: usedAt ?? stats.mtimeMs }] : [];
  };
  const inConversation = (folder: string): Holder[] => {
    const names = namesIn(folder);
    const turns = names.flatMap((name) => {
      const path = join(folder, name);
      if (name.endsWith('.jsonl'))
        return holder(path, isRunning(path.replace(/jsonl$/, 'open')) ? Number.MAX_VALUE : undefined);
      if (isRunning(path)) return holder(join(path, 'tree.json'), Number.MAX_VALUE);
      if (name.endsWith('.open')) rmSync(path, { recursive: true, force: true });
      return [];
    });
    const undos = join(folder, 'undos.json');
    return [...holder(undos, Math.max(statOf(undos)?.mtimeMs ?? 0, ...turns.map(({ usedAt }) => usedAt))), ...turns];
  };
  const conversations = namesIn(store).filter((name) => name !== 'objects');
  return [...holder(join(store, 'copies.json')), ...conversations.flatMap((id) => inConversation(join(store, id)))];
}

function isRunning(scratch: string): boolean {
  const stats = statOf(scratch);
  return stats?.isDirectory() === true && Date.now() - stats.mtimeMs < ABANDONED_MS;
}

const namesIn = (folder: string): string[] => (statOf(folder)?.isDirectory() ? readdirSync(folder) : []);
