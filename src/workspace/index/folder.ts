import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { ensureStateFolder, type Workspace } from '../../host/paths.ts';
import { openSegment, type Segment } from './segment.ts';

const DRAFT_LIFE_MS = 60_000;
const UNUSED_LIFE_MS = 30 * 24 * 3_600_000;

const ageOf = (path: string): number =>
  Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());

export const discard = (path: string): void => rmSync(path, { force: true, recursive: true });

/** Worktrees share one state folder, so each root has its own. Others that have not changed for a month are removed. */
export function indexFolder(workspace: Workspace): string {
  const folder = ensureStateFolder(workspace, 'index', crc32(workspace.root).toString(16));
  for (const name of readdirSync(join(folder, '..'))) {
    const other = join(folder, '..', name);
    if (other !== folder && /^[\da-f]+$/.test(name) && ageOf(other) > UNUSED_LIFE_MS) discard(other);
  }
  return folder;
}

/** The sound segments, largest first. Whatever else is in the folder is removed, and `damaged` counts it. */
export function openSegments(folder: string): { segments: Segment[]; damaged: number } {
  const segments: Segment[] = [];
  let damaged = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // Another process may be writing it.
    if (entry.name.endsWith('.tmp')) {
      if (ageOf(path) > DRAFT_LIFE_MS) discard(path);
      continue;
    }
    const segment = entry.isFile() && openSegment(path);
    if (segment) segments.push(segment);
    else if (lstatSync(path, { throwIfNoEntry: false })) {
      discard(path);
      damaged++;
    }
  }
  return { segments: segments.sort((a, b) => b.bytes - a.bytes || (a.path < b.path ? -1 : 1)), damaged };
}
