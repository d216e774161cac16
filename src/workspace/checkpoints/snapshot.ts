import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as v from 'valibot';
import { describeError } from '../../host/errors.ts';
import { statePath, type Workspace } from '../../host/paths.ts';
import { parseRecord } from '../records.ts';
import { type Doubts, doubtfulFiles, readIndex, readIndexCopy } from './borrow.ts';
import { capture, stampFrom, statOf, unsaved } from './capture.ts';
import { blobOf, type Content, ContentSchema, stampOf } from './content.ts';
import { blobAt, entryCount, NOT_LENT, type Tracked, trackedIn } from './git-index.ts';
import { ignoreRules } from './ignore-rules.ts';
import { createBudget, hasRoomFor, LIMITS } from './limits.ts';
import { childPath } from './names.ts';
import { readOwnFile, type Store, writeOwnFile } from './store.ts';
import { isBookkeeping, listFolder, NESTED_GIT, nodeAt, setNode, type Tree } from './tree.ts';
import type { Watcher } from './watcher.ts';

/** Up to this many tracked files, copying them is about as quick as starting git. */
const FEW_FILES = 500;
/** The longest that the snapshot keeps the screen and the model's stream waiting. */
const SLICE_MS = 3;
/** A file this new could change again without a change to its stamp. */
const SETTLED_MS = 2_000;

const CopiesSchema = v.array(v.tuple([v.string(), ContentSchema]));
/** A folder, its names, and what each holds. Two lists are quicker to write than a pair for each name. */
const FoldersSchema = v.array(
  v.tuple([v.string(), v.array(v.string()), v.array(v.union([v.number(), ContentSchema]))]),
);

type SnapshotOptions = {
  workspace: Workspace;
  store: Store;
  watcher: Watcher;
  /** An empty folder that lasts as long as the turn. */
  scratch: string;
  signal: AbortSignal;
};

/** `shortfall` tells the user why some files are not covered. */
export type Snapshot = { tree: Tree; shortfall?: string };

type Job = SnapshotOptions & { tree: Tree; tracked: Tracked; deadline: number; pausedAt: number; isPartial: boolean };

/** Notes what the workspace holds, and watches it from then on. Each folder is watched before it is read. */
export async function takeSnapshot(options: SnapshotOptions): Promise<Snapshot> {
  const { workspace, store, watcher, scratch, signal } = options;
  const { root } = workspace;
  const index = readIndex(root);
  const tree = { ...emptyTree(root, store, index?.bytes ?? Buffer.alloc(0)), watcher };
  const tracked = await trackedIn(tree.index, () => nextTurn(undefined, { signal }));
  const now = Date.now();
  const job: Job = { ...options, tree, tracked, deadline: now + LIMITS.snapshotMs, pausedAt: now, isPartial: false };

  let gitTrouble = '';
  let doubtful: Promise<Doubts | undefined> | undefined;
  if (index && entryCount(index.bytes) > FEW_FILES) {
    for (const folder of tracked.keys()) {
      if (needsPause(job)) await pause(job);
      watcher.add(folder);
    }
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(LIMITS.snapshotMs / 2)]);
    doubtful = doubtfulFiles({ root, scratch, index, tracked, signal: inTime }).catch((error: unknown) => {
      gitTrouble = ` Git could not stand in for the copies: ${describeError(error).message}`;
      return undefined;
    });
  }
  const untracked = await listWorkspace(job);
  const { touched, converted } = (await doubtful) ?? { touched: [], converted: indexedPaths(tree) };
  // A file that was only touched may still equal git's copy. Its hash will tell.
  const mayBeLent = new Set(touched);
  for (const path of converted) mayBeLent.delete(path);
  const distrusted = [...mayBeLent, ...converted].filter((path) => typeof nodeAt(tree, path) === 'number');
  await copyFiles(job, [...untracked, ...new Set(distrusted)], mayBeLent);

  saveSnapshot(tree, scratch);
  const shortfall = `This folder holds more than a checkpoint can copy, so undo may not restore all that commands change. List large folders in .gitignore.${gitTrouble}`;
  return { tree, shortfall: job.isPartial ? shortfall : undefined };
}

/** A folder at a time, so that the text of a large tree is never on the heap whole. */
function saveSnapshot({ folders }: Tree, scratch: string): void {
  const pieces = Array.from(folders, ([folder, names], at) =>
    Buffer.from((at ? ',' : '[') + JSON.stringify([folder, [...names.keys()], [...names.values()]])),
  );
  writeOwnFile(join(scratch, 'tree.json'), Buffer.concat([...pieces, Buffer.from(']')]));
}

/** The snapshot of a turn that was killed. */
export function loadSnapshot(root: string, store: Store, scratch: string): Tree | undefined {
  const folders = parseRecord(FoldersSchema, readOwnFile(join(scratch, 'tree.json')));
  if (!folders) return undefined;
  const tree = emptyTree(root, store, readIndexCopy(scratch));
  for (const [folder, names, nodes] of folders) {
    tree.folders.set(folder, new Map(nodes.map((node, at) => [names[at] ?? '', node])));
  }
  return tree;
}

function emptyTree(root: string, store: Store, index: Buffer): Tree {
  return { root, store, index, rules: ignoreRules(root), budget: createBudget(), folders: new Map([['', new Map()]]) };
}

const needsPause = ({ pausedAt }: Job): boolean => Date.now() - pausedAt > SLICE_MS;

async function pause(job: Job): Promise<void> {
  await nextTurn();
  job.signal.throwIfAborted();
  job.pausedAt = Date.now();
}

/** Shallow folders first. Returns the files to copy, apart from those that git's index may vouch for. */
async function listWorkspace(job: Job): Promise<string[]> {
  const { tree, tracked, watcher } = job;
  const files: string[] = [];
  let listed = 0;
  // The loop also reaches the folders that it adds.
  for (const [folder, names] of tree.folders) {
    if (needsPause(job)) await pause(job);
    const isOver = listed > LIMITS.listedNames || Date.now() > job.deadline - LIMITS.snapshotMs / 2;
    if (!isOver && !watcher.has(folder)) watcher.add(folder);
    const entries = isOver && folder ? [] : listFolder(tree.root, folder);
    listed += entries?.length ?? 0;
    const trackedHere = tracked.get(folder);
    const isLeftOut = isOver || !(trackedHere || hasRoomFor(entries?.length ?? 0, files.length));
    job.isPartial ||= isLeftOut;
    if (folder && (isLeftOut || !entries)) {
      setNode(tree, folder, unsaved(isLeftOut ? 'limit' : 'unreadable', statAt(tree, folder)));
      continue;
    }

    for (const entry of entries ?? []) {
      const at = trackedHere?.get(entry.name);
      if (at !== undefined && at !== NOT_LENT && entry.isFile()) {
        names.set(entry.name, at);
        continue;
      }
      const path = childPath(folder, entry.name);
      if (isBookkeeping(path)) continue;
      if (entry.name === '.git') names.set(entry.name, NESTED_GIT);
      else if (at === undefined && !tracked.has(path) && tree.rules.ignores(path, entry.isDirectory())) {
        names.set(entry.name, unsaved('ignored', statAt(tree, path)));
        if (entry.isDirectory()) watcher.add(path);
      } else if (entry.isDirectory()) setNode(tree, path, capture(tree.store, `${tree.root}/${path}`));
      else files.push(path);
    }
  }
  return files;
}

const statAt = ({ root }: Tree, path: string): ReturnType<typeof statOf> => statOf(`${root}/${path}`);

const indexedPaths = ({ folders }: Tree): string[] =>
  [...folders].flatMap(([folder, names]) =>
    [...names].flatMap(([name, node]) => (typeof node === 'number' ? [childPath(folder, name)] : [])),
  );

/** Smallest first, so that the limits leave out data and not source code. Earlier turns' copies are used again. */
async function copyFiles(job: Job, paths: string[], mayBeLent: Set<string>): Promise<void> {
  const { tree, store } = job;
  const copiesPath = statePath(job.workspace, 'checkpoints', 'copies.json');
  const earlier = new Map(parseRecord(CopiesSchema, readOwnFile(copiesPath)));
  const copies: [string, Content][] = [];
  const budget = createBudget();
  // Only the sizes are kept: whole Stats would take 100 MB for as many files as a snapshot lists.
  const files: { path: string; size: number }[] = [];
  for (const path of paths) {
    if (needsPause(job)) await pause(job);
    files.push({ path, size: statAt(tree, path)?.size ?? 0 });
  }
  let hasNewCopies = false;

  for (const { path } of files.sort((a, b) => a.size - b.size)) {
    if (needsPause(job)) await pause(job);
    const stats = statAt(tree, path);
    const node = nodeAt(tree, path);
    const lent = mayBeLent.has(path) && typeof node === 'number' ? blobAt(tree.index, node) : undefined;
    const copy = earlier.get(path);
    const blob = stats && copy && stampOf(copy) === stampFrom(stats) ? blobOf(copy) : undefined;

    let content: Content;
    if (stats && copy && blob && (blob === lent || (store.has(blob) && budget(stats.size)))) content = copy;
    else if (Date.now() > job.deadline) content = unsaved('limit', stats);
    else content = capture(store, `${tree.root}/${path}`, { budget, lent });

    setNode(tree, path, content.kind === 'folder' ? unsaved('unreadable', stats) : content);
    job.isPartial ||= content.kind === 'unsaved' && content.reason === 'limit';
    if (stats && blobOf(content) && Date.now() - stats.ctimeMs > SETTLED_MS) {
      copies.push([path, content]);
      hasNewCopies ||= content !== copy;
    }
  }
  if (hasNewCopies) writeOwnFile(copiesPath, JSON.stringify(copies));
}
