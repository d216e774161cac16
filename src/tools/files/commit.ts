import { mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInside } from '../../host/paths.ts';
import { draftBeside, replaceFile } from '../../host/replace-file.ts';
import type { Draft } from './draft.ts';

export function isChanged({ before, after, movedFrom }: Draft): boolean {
  return before && after && !movedFrom ? !before.bytes.equals(after.bytes) : before !== after || Boolean(movedFrom);
}

/** Puts drafts on disk: all of them or, when one fails, none. Synchronous, so that Ctrl-C cannot come between two. */
export function commit(drafts: Draft[]): void {
  const rollback: (() => void)[] = [];
  const rename = (from: string, to: string): void => {
    renameSync(from, to);
    rollback.push(() => renameSync(to, from));
  };
  // Files that go away are first set aside, so that they can come back with their links and permissions.
  const asides = new Map<Draft, string>();
  const sources = new Set(drafts.map(({ movedFrom }) => movedFrom));
  try {
    for (const draft of drafts) {
      if (!draft.before || (draft.after && !draft.movedFrom && !sources.has(draft))) continue;
      const aside = draftBeside(draft.path, 'saved');
      rename(draft.path, aside);
      asides.set(draft, aside);
    }
    for (const draft of drafts) {
      const { path, after, movedFrom } = draft;
      if (!after) continue;
      const firstFolder = mkdirSync(dirname(path), { recursive: true });
      if (firstFolder) rollback.push(() => removeFolders(dirname(path), firstFolder));
      const source = movedFrom && asides.get(movedFrom);
      if (source) rename(source, path);
      const old = source ? movedFrom.before : asides.has(draft) ? undefined : draft.before;
      if (old?.bytes.equals(after.bytes)) continue;
      replaceFile(path, after.bytes);
      rollback.push(() => (old ? replaceFile(path, old.bytes) : rmSync(path)));
    }
  } catch (error) {
    for (const step of rollback.reverse()) step();
    throw error;
  }
  for (const aside of asides.values()) rmSync(aside, { force: true });
}

function removeFolders(innermost: string, outermost: string): void {
  for (let folder = innermost; isInside(outermost, folder); folder = dirname(folder)) rmdirSync(folder);
}
