// The summaries of many conversations in one file. Even a look at each journal's size takes longer, for a few
// thousand, than starting Node. So an entry is trusted until a writer leaves a mark that it has opened that journal.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonFile } from '../host/json-file.ts';
import { lockHolder } from '../host/lock.ts';
import { statePath, type Workspace } from '../host/paths.ts';

export type Listed<Summary> = { id: string; size: number; modified: number; summary: Summary };

const listingPath = (workspace: Workspace): string => statePath(workspace, 'sessions', '.listing', 'all.json');
const marksFolder = (workspace: Workspace): string => statePath(workspace, 'sessions', '.listing', 'opened');

/** Call it with the lock held. A mark stays, so no order of readers and writers can lose one. */
export function markOpened(workspace: Workspace, id: string): void {
  const folder = marksFolder(workspace);
  if (existsSync(folder)) writeFileSync(statePath(workspace, 'sessions', '.listing', 'opened', id), '');
}

/** `opened` holds the ids whose entries may be out of date. */
export function readListing<Summary>(workspace: Workspace): { entries: Listed<Summary>[]; opened: string[] } {
  try {
    const entries = [...JSON.parse(readFileSync(listingPath(workspace), 'utf8'))] as Listed<Summary>[];
    return { entries, opened: readdirSync(marksFolder(workspace)) };
  } catch {
    return { entries: [], opened: [] };
  }
}

/** Call it before reading the journals of `ids` for the listing: a writer that came before the folder left no mark. */
export function prepareListing(workspace: Workspace, ids: string[]): void {
  mkdirSync(marksFolder(workspace), { recursive: true, mode: 0o700 });
  for (const id of ids) if (lockHolder(join(workspace.state, 'sessions', id))) markOpened(workspace, id);
}

export function writeListing<Summary>(workspace: Workspace, entries: Listed<Summary>[]): void {
  writeJsonFile(listingPath(workspace), entries, 0);
}
