import { createMeter, hasAlibi, type Reading } from './alibi.ts';
import { statOf } from './capture.ts';
import type { Change } from './content.ts';
import { fallsIn, type Period } from './periods.ts';
import { type Report, refreshFolder, refreshPaths, type Tree } from './tree.ts';
import { IS_PROMPT, type Watcher } from './watcher.ts';

/** A search of this many names takes a few milliseconds. */
const QUICK_SEARCH = 2_000;
/** What a person saves by hand. Only that is copied again each time that it changes during a command. */
const BY_HAND = { files: 8, bytes: 2 ** 18, times: 100 };

/** Tells the changes of the agent's commands from everyone else's, by looking just before and after each command. */
export type CommandTracker = {
  /** `isConfined`: it runs in the sandbox, so no process but its own writes for it. */
  begin(isConfined: boolean): Promise<void>;
  end(): Promise<void>;
  /** Takes in the paths that were touched since the last glance. */
  glance(): void;
  /** Catches up on paths that a file tool is about to change, or `isDone` changing. */
  noteEdit(paths: string[], isDone: boolean): void;
  finish(): Promise<void>;
};

export function trackCommands(
  tree: Tree,
  watcher: Watcher,
  onChange: (change: Change, isAgents: boolean, changedAt: number) => void,
): CommandTracker {
  const periods: Period[] = [];
  const glances = new Map<string, number>();
  const meter = createMeter();
  /** One for each of the last two glances at a confined command. An event can be older than the later of them. */
  let readings: (Reading | undefined)[] | undefined;
  let running: Period | undefined;

  const byTime: Report = (change, changedAt) => onChange(change, fallsIn(periods, changedAt), changedAt);
  const byWatcher: Report = IS_PROMPT ? (change, at) => onChange(change, running !== undefined, at) : byTime;

  function takeIn(paths: string[], report: Report): void {
    for (const path of paths) watcher.touched.delete(path);
    refreshPaths(tree, paths, report);
  }

  async function catchUp(): Promise<void> {
    const isWhole = await watcher.drain();
    glances.clear();
    takeIn([...watcher.touched], byWatcher);
    if (!isWhole) refreshFolder(tree, '', byWatcher);
  }

  /** A large file waits for the end of the command, since a copy of it half-written would only use up the budget. */
  function pathsToGlanceAt(): string[] {
    const paths = [...watcher.touched].filter((path) => (glances.get(path) ?? 0) < BY_HAND.times);
    return paths.filter((path) => {
      const isSmall = (statOf(`${tree.root}/${path}`)?.size ?? 0) <= BY_HAND.bytes;
      glances.set(path, isSmall && paths.length <= BY_HAND.files ? (glances.get(path) ?? 0) + 1 : BY_HAND.times);
      return isSmall;
    });
  }

  return {
    async begin(isConfined) {
      await catchUp();
      if (watcher.hasGaps()) refreshFolder(tree, '', byTime);
      running = { from: Date.now(), to: Number.POSITIVE_INFINITY };
      periods.push(running);
      readings = isConfined && IS_PROMPT ? [] : undefined;
    },
    async end() {
      try {
        await catchUp();
      } finally {
        if (running) running.to = Date.now();
        [running, readings] = [undefined, undefined];
      }
    },
    glance() {
      const paths = new Set(pathsToGlanceAt());
      if (!readings) return takeIn([...paths], byWatcher);
      const found: Parameters<Report>[] = [];
      try {
        takeIn([...paths], (...report) => found.push(report));
      } finally {
        // Read after the files, so that it counts every write that they show.
        const [from, to] = [readings.at(-2), meter()];
        readings = [readings.at(-1), to];
        for (const [change, at] of found) {
          onChange(change, !(from && to && paths.has(change.path) && hasAlibi(tree, change, from, to)), at);
        }
      }
    },
    noteEdit(paths, isDone) {
      if (isDone) takeIn(paths, (change, at) => onChange(change, false, at));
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
