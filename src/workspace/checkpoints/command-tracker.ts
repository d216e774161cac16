import type { Change } from './content.ts';
import { fallsIn, type Period } from './periods.ts';
import { type Report, refreshFolder, refreshPaths, type Tree } from './tree.ts';
import { IS_PROMPT, type Watcher } from './watcher.ts';

/** A search of this many names takes a few milliseconds. */
const QUICK_SEARCH = 2_000;

/** Tells the changes of the agent's commands from everyone else's, by looking just before and after each command. */
export type CommandTracker = {
  begin(): Promise<void>;
  end(): Promise<void>;
  /** Takes in each newly touched path once, so that a file in constant change is not copied over and over. */
  glance(): void;
  /** Catches up on paths that a file tool is about to change, or `isDone` changing. */
  noteEdit(paths: string[], isDone: boolean): void;
  finish(): Promise<void>;
};

export function trackCommands(
  tree: Tree,
  watcher: Watcher,
  onChange: (change: Change, isAgents: boolean) => void,
): CommandTracker {
  const periods: Period[] = [];
  const glanced = new Set<string>();
  let running: Period | undefined;

  const byTime: Report = (change, changedAt) => onChange(change, fallsIn(periods, changedAt));
  const byWatcher: Report = IS_PROMPT ? (change) => onChange(change, running !== undefined) : byTime;

  function takeIn(paths: string[], report: Report): void {
    for (const path of paths) watcher.touched.delete(path);
    refreshPaths(tree, paths, report);
  }

  async function catchUp(): Promise<void> {
    const isWhole = await watcher.drain();
    glanced.clear();
    takeIn([...watcher.touched], byWatcher);
    if (!isWhole) refreshFolder(tree, '', byWatcher);
  }

  return {
    async begin() {
      await catchUp();
      if (watcher.hasGaps()) refreshFolder(tree, '', byTime);
      running = { from: Date.now(), to: Number.POSITIVE_INFINITY };
      periods.push(running);
    },
    async end() {
      try {
        await catchUp();
      } finally {
        if (running) running.to = Date.now();
        running = undefined;
      }
    },
    glance() {
      const paths = [...watcher.touched].filter((path) => !glanced.has(path));
      for (const path of paths) glanced.add(path);
      takeIn(paths, byWatcher);
    },
    noteEdit(paths, isDone) {
      if (isDone) takeIn(paths, (change) => onChange(change, false));
      else takeIn(paths, watcher.hasGaps() ? byTime : byWatcher);
    },
    async finish() {
      await catchUp();
      let names = 0;
      for (const folder of tree.folders.values()) names += folder.size;
      // A search also finds writes through a memory map, which raise no event.
      if (!IS_PROMPT || watcher.hasGaps() || names <= QUICK_SEARCH) refreshFolder(tree, '', byTime);
    },
  };
}
