import { homedir } from 'node:os';
import { dirname, isAbsolute, resolve } from 'node:path';
import { displayPath, isInside } from '../../host/paths.ts';
import type { FileChange } from '../../journal/events.ts';
import { copyBorrowed } from './borrow.ts';
import { capture, stampFrom, statOf } from './capture.ts';
import { type CommandTracker, trackCommands } from './command-tracker.ts';
import { type Change, type Content, chainsOf, holdsBytes, isSame, stampOf } from './content.ts';
import { HEARTBEAT_MS } from './periods.ts';
import { accountFor } from './prune.ts';
import { vouchFor } from './reach.ts';
import { recoverTurns } from './recover.ts';
import { isReported, type ReportedCall, unreportedNotice } from './reported.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { openStore } from './store.ts';
import { summarize } from './summary.ts';
import { nodeAt, type Tree } from './tree.ts';
import {
  createLog,
  createScratch,
  logPath,
  type Recorded,
  removeScratch,
  replaceLog,
  type TurnLog,
  type TurnRef,
} from './turn-log.ts';
import { createWatcher } from './watcher.ts';

/** `agent`: another agent works, until the next activity. See `CommandTracker` for `isConfined`. */
export type Activity =
  { kind: 'command'; isConfined?: boolean } | { kind: 'agent' } | { kind: 'edit'; paths: string[] };

/** Records one turn. */
export type Recorder = {
  /** Starts the snapshot that the first command will wait for. File tools need none. */
  prepare(): void;
  begin(activity: Activity): Promise<void>;
  end(): Promise<void>;
  noteCall(call: ReportedCall): void;
  /** The turn's net changes. Undefined when it ran nothing that could change a file. */
  finish(): Promise<FileChange[] | undefined>;
};

const TOO_WIDE = 'In your home folder, undo covers edits but not what commands do. Start devstation in a project.';

export async function createRecorder(options: TurnRef & { notify(text: string): void }): Promise<Recorder> {
  const { workspace, id, notify } = options;
  await recoverTurns(workspace, id);
  const store = openStore(workspace);
  const scratch = createScratch(options);
  const watcher = createWatcher(workspace.root);
  const stop = new AbortController();
  let changes: Recorded[] = [];
  /** When each change was made that came while another agent worked. */
  const unproven = new Map<Recorded, number>();
  const calls: ReportedCall[] = [];
  let isAgentAtWork = false;
  /** Files that tools changed and that the snapshot may not cover. Later commands could change them again. */
  const edited = new Map<string, Content>();
  let log: TurnLog | undefined;
  let snapshot: Promise<Snapshot | undefined> | undefined;
  let commands: CommandTracker | undefined;
  let current: { kind: 'command' | 'edit'; paths: string[] } | undefined;
  let heartbeat: NodeJS.Timeout | undefined;

  function add(change: Recorded, changedAt?: number): void {
    changes.push(change);
    log?.write(change);
    if (isAgentAtWork && changedAt !== undefined) unproven.set(change, changedAt);
  }

  /** Only now are all of the other agent's calls known, since it may report one after the fact. */
  function dropUnreported(): void {
    const others = new Set([...unproven].flatMap(([change, at]) => (isReported(calls, change.path, at) ? [] : change)));
    if (others.size === 0) return;
    changes = changes.filter((change) => !others.has(change));
    replaceLog(options, changes);
    const paths = [...chainsOf([...others])].flatMap(([path, chain]) => (chain.some(holdsBytes) ? path : []));
    if (paths.length > 0) notify(unreportedNotice(paths));
  }

  function onTreeChange(change: Change, isAgents: boolean, changedAt: number): void {
    if (isAgents && !edited.has(change.path)) add({ type: 'command', ...change }, changedAt);
    else log?.write({ type: 'seen', path: change.path, after: change.after });
  }

  /** Reads edited paths again. With a `type`, the difference is the agent's. */
  function recapture(paths: Iterable<string>, type?: 'edit' | 'command'): void {
    for (const path of paths) {
      const before = edited.get(path);
      const after = capture(store, resolve(workspace.root, path));
      if (type && before && !isSame(before, after)) add({ type, path, before, after });
      edited.set(path, after);
    }
  }

  const staleEdits = (): string[] =>
    [...edited].flatMap(([path, content]) => {
      const stats = statOf(resolve(workspace.root, path));
      return stats && stampFrom(stats) === stampOf(content) ? [] : [path];
    });

  function prepare(): void {
    snapshot ??= isInside(workspace.root, homedir())
      ? Promise.resolve(undefined)
      : takeSnapshot({ workspace, store, watcher, scratch, signal: stop.signal });
    // A failure matters only once a command waits for the snapshot.
    snapshot.catch(() => {});
  }

  function beat(): void {
    try {
      commands?.glance();
      log?.flush();
    } catch {
      // The same trouble is met, and reported, when the call ends.
    }
  }

  async function beginCommand(activity: Exclude<Activity, { kind: 'edit' }>): Promise<void> {
    prepare();
    const taken = await snapshot;
    if (!commands && (!taken || taken.shortfall)) notify(taken?.shortfall ?? TOO_WIDE);
    if (taken) commands ??= trackCommands(taken.tree, watcher, onTreeChange);
    heartbeat ??= setInterval(beat, HEARTBEAT_MS).unref();
    await commands?.begin(activity.kind === 'command' && activity.isConfined === true);
    isAgentAtWork = activity.kind === 'agent';
    for (const path of edited.keys()) if (taken && covers(taken.tree, path)) edited.delete(path);
    recapture(staleEdits());
    current = { kind: 'command', paths: [] };
    log?.write({ type: 'begin', at: Date.now() });
  }

  async function beginEdit(targets: string[]): Promise<void> {
    const paths = [...new Set(targets.flatMap(withMissingParents))].map((path) => displayPath(workspace, path));
    await vouchFor(workspace, paths);
    commands?.noteEdit(inWorkspace(paths), false);
    recapture(paths);
    current = { kind: 'edit', paths };
    log?.write({ type: 'begin', at: Date.now(), files: [...edited].filter(([path]) => paths.includes(path)) });
  }

  async function end(): Promise<void> {
    if (!current) return;
    const { kind, paths } = current;
    current = undefined;
    if (kind === 'command') await commands?.end();
    else commands?.noteEdit(inWorkspace(paths), true);
    recapture(kind === 'command' ? staleEdits() : paths, kind);
    log?.write({ type: 'end', at: Date.now() });
    log?.flush();
  }

  return {
    prepare,
    async begin(activity) {
      await end();
      log ??= createLog(options);
      await (activity.kind === 'edit' ? beginEdit(activity.paths) : beginCommand(activity));
      log.flush();
    },
    end,
    noteCall: (call) => void calls.push(call),
    async finish() {
      clearInterval(heartbeat);
      stop.abort();
      try {
        await snapshot?.catch(() => {});
        await end();
        await commands?.finish();
        log?.flush();
      } finally {
        watcher.close();
        log?.close();
      }
      dropUnreported();
      const net = [...chainsOf(changes).values()].flat();
      await copyBorrowed(workspace.root, store, net);
      removeScratch(options);
      accountFor(workspace, store.addedBytes(), logPath(options));
      return log && summarize(store, net);
    },
  };
}

const inWorkspace = (paths: string[]): string[] => paths.filter((path) => !isAbsolute(path));

function covers(tree: Tree, path: string): boolean {
  const node = nodeAt(tree, path);
  return node !== undefined && (typeof node === 'number' || node.kind !== 'unsaved');
}

/** A file tool creates the folders that it needs, and undo removes them again. */
function withMissingParents(path: string): string[] {
  const parent = dirname(path);
  return parent === path || statOf(parent) ? [path] : [...withMissingParents(parent), path];
}
