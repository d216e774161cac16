import { resolve } from 'node:path';
import { tryLock } from '../../host/lock.ts';
import type { Workspace } from '../../host/paths.ts';
import { copyBorrowed } from './borrow.ts';
import { capture, statOf } from './capture.ts';
import { isSame } from './content.ts';
import { fallsIn, HEARTBEAT_MS, type Period } from './periods.ts';
import { accountFor } from './prune.ts';
import { loadSnapshot } from './snapshot.ts';
import { openStore, type Store } from './store.ts';
import { refreshFolder, setNode } from './tree.ts';
import {
  changesIn,
  type Line,
  logPath,
  readLog,
  removeScratch,
  replaceLog,
  scratchPath,
  storedTurns,
  type TurnRef,
} from './turn-log.ts';

/** Completes the logs of turns that were killed. */
export async function recoverTurns(workspace: Workspace, id: string): Promise<void> {
  for (const turn of storedTurns(workspace, id, '.open')) {
    const ref = { workspace, id, turn };
    if (!statOf(scratchPath(ref))?.isDirectory() || 'holder' in tryLock(scratchPath(ref))) continue;
    const store = openStore(workspace);
    const lines = readLog(ref);
    const diedAt = statOf(logPath(ref))?.mtimeMs;
    if (lines && diedAt) {
      // What changed after the last sign of life is someone else's.
      const until = diedAt + 2 * HEARTBEAT_MS;
      const found = [...unfinishedEdit(ref, store, lines, until), ...unseenByCommands(ref, store, lines, until)];
      const whole: Line[] = [...lines, ...found, { type: 'end', at: until }];
      replaceLog(ref, whole);
      // Undo names the files whose old bytes git could not give back.
      await copyBorrowed(workspace.root, store, changesIn(whole)).catch(() => {});
    }
    removeScratch(ref);
    accountFor(workspace, store.addedBytes(), logPath(ref));
  }
}

function unfinishedEdit({ workspace }: TurnRef, store: Store, lines: Line[], until: number): Line[] {
  const last = lines.findLast(({ type }) => type === 'begin' || type === 'end');
  if (last?.type !== 'begin') return [];
  return (last.files ?? []).flatMap(([path, before]): Line[] => {
    const absolute = resolve(workspace.root, path);
    if ((statOf(absolute)?.ctimeMs ?? 0) > until) return [];
    const after = capture(store, absolute);
    return isSame(before, after) ? [] : [{ type: 'edit', path, before, after }];
  });
}

function unseenByCommands(ref: TurnRef, store: Store, lines: Line[], until: number): Line[] {
  const tree = loadSnapshot(ref.workspace.root, store, scratchPath(ref));
  if (!tree) return [];
  const periods: Period[] = [];
  for (const line of lines) {
    const last = periods.at(-1);
    if (line.type === 'begin' && !line.files) periods.push({ from: line.at, to: until });
    else if (line.type === 'end' && last) last.to = Math.min(last.to, line.at);
    else if (line.type === 'seen' || line.type === 'command') setNode(tree, line.path, line.after);
  }
  const found: Line[] = [];
  if (periods.length === 0) return found;
  refreshFolder(tree, '', (change, changedAt) => {
    if (fallsIn(periods, changedAt)) found.push({ type: 'command', ...change });
  });
  return found;
}
