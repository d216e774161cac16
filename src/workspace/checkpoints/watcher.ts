import { type FSWatcher, watch } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { errorCode } from '../../host/errors.ts';
import { LIMITS } from './limits.ts';

/** Linux queues an event before the write returns. Other systems report changes some time after. */
export const IS_PROMPT = process.platform === 'linux';

// The kernel's queue holds 16,384 events by default. What does not fit is dropped, and Node does not say so.
const EVENTS_AT_RISK = 8_000;

/** Names the paths that may have changed, so that a step need not search the workspace. */
export type Watcher = {
  /** From the workspace root. The user of the watcher removes what it has dealt with. */
  touched: Set<string>;
  /** Starts watching a folder, or the new folder of that name. */
  add(folder: string): void;
  has(folder: string): boolean;
  remove(folder: string): void;
  /** Takes in the events that are queued. False when some may have been dropped. */
  drain(): Promise<boolean>;
  /** Whether some folder goes unwatched. */
  hasGaps(): boolean;
  close(): void;
};

export function createWatcher(root: string): Watcher {
  const touched = new Set<string>();
  const watchers = new Map<string, FSWatcher>();
  let events = 0;
  let hasGaps = false;

  function start(folder: string): FSWatcher {
    const prefix = folder && `${folder}/`;
    return watch(`${root}/${folder}`, { persistent: false, recursive: !IS_PROMPT }, (_, name) => {
      events++;
      if (name) touched.add(prefix + name.replaceAll(sep, '/'));
    }).on('error', () => (hasGaps = true));
  }

  return {
    touched,
    add(folder) {
      // Elsewhere, the root's watcher covers everything under it.
      if (!IS_PROMPT && (folder || watchers.size > 0)) return;
      const old = watchers.get(folder);
      try {
        if (!old && watchers.size >= LIMITS.watchedFolders) hasGaps = true;
        else watchers.set(folder, start(folder));
        old?.close();
      } catch (error) {
        hasGaps ||= !['ENOENT', 'ENOTDIR', 'EACCES'].includes(errorCode(error) ?? '');
      }
    },
    has: (folder) => watchers.has(folder),
    remove(folder) {
      watchers.get(folder)?.close();
      watchers.delete(folder);
    },
    async drain() {
      // The first may come before the event loop has polled again.
      await nextTurn();
      await nextTurn();
      const isWhole = events < EVENTS_AT_RISK;
      events = 0;
      return isWhole;
    },
    hasGaps: () => hasGaps,
    close() {
      for (const watcher of watchers.values()) watcher.close();
    },
  };
}
