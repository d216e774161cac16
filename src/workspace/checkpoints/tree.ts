import { type Dirent, readdirSync, type Stats } from 'node:fs';
import { attempt } from '../../host/attempt.ts';
import { capture, stampFrom, statOf, unsaved } from './capture.ts';
import { ABSENT, type Change, type Content, isSame, stampOf } from './content.ts';
import { isAsIndexed, lentContent } from './git-index.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import type { Budget } from './limits.ts';
import { childPath, splitPath } from './names.ts';
import type { Store } from './store.ts';
import type { Watcher } from './watcher.ts';

/** A number is where the file's entry starts in git's index. */
export type Node = Content | number;

/** What the workspace held when it was last looked at. */
export type Tree = {
  root: string;
  store: Store;
  rules: IgnoreRules;
  budget: Budget;
  index: Buffer;
  /** Each covered folder's names. The root is ''. */
  folders: Map<string, Map<string, Node>>;
  watcher?: Pick<Watcher, 'add' | 'remove'>;
};

/** A deletion has no time of its own, so `changedAt` is then that of the nearest folder that is left. */
export type Report = (change: Change, changedAt: number) => void;

/** Not the project's files, and changed by every turn. */
export const isBookkeeping = (path: string): boolean => path === '.git' || path === '.devstation';

/** Undefined when the folder cannot be read. */
export const listFolder = (root: string, folder: string): Dirent[] | undefined =>
  attempt(() => readdirSync(`${root}/${folder}`, { withFileTypes: true }));

/** Only that a nested repository's `.git` exists is noted: a mere `git status` changes its contents. */
export const NESTED_GIT: Content = { kind: 'unsaved', reason: 'ignored', stamp: '' };

export function nodeAt({ folders }: Tree, path: string): Node | undefined {
  const [folder, name] = splitPath(path);
  return folders.get(folder)?.get(name);
}

export function setNode({ folders }: Tree, path: string, content: Content): void {
  const [folder, name] = splitPath(path);
  if (content.kind === 'absent') folders.get(folder)?.delete(name);
  else folders.get(folder)?.set(name, content);
  if (content.kind !== 'folder') folders.delete(path);
  else if (!folders.has(path)) folders.set(path, new Map());
}

/** Takes in the paths that are said to have changed, and reports how they did. */
export function refreshPaths(tree: Tree, paths: Iterable<string>, report: Report): void {
  const targets = new Set<string>();
  for (let path of paths) {
    const [folder, name] = splitPath(path);
    if (name === '.gitignore') tree.rules.forget(folder);
    // A change inside a folder that is new or ignored is a change to that folder.
    while (!tree.folders.has(splitPath(path)[0])) [path] = splitPath(path);
    targets.add(path);
  }
  // Parents come first, so nothing is read through a link that took a folder's place.
  for (const path of [...targets].sort()) {
    if (tree.folders.has(splitPath(path)[0])) refresh(tree, path, report, true);
  }
}

/** Searches a folder and everything under it for changes. */
export function refreshFolder(tree: Tree, folder: string, report: Report): void {
  tree.watcher?.add(folder);
  tree.rules.forget(folder);
  const entries = listFolder(tree.root, folder);
  if (!entries) return;
  const names = new Set([...(tree.folders.get(folder)?.keys() ?? []), ...entries.map(({ name }) => name)]);
  for (const name of names) refresh(tree, childPath(folder, name), report, false);
}

/** `isTouched`: the file is read whatever its stamp says, since two writes in one tick of the clock share a stamp. */
function refresh(tree: Tree, path: string, report: Report, isTouched: boolean): void {
  if (isBookkeeping(path)) return;
  const node = nodeAt(tree, path) ?? ABSENT;
  const stats = statOf(`${tree.root}/${path}`);
  if (stats && !isTouched) {
    if (typeof node === 'number' ? isAsIndexed(tree.index, node, stats) : stampOf(node) === stampFrom(stats)) return;
  }
  const before = typeof node === 'number' ? lentContent(tree.index, node, stats) : node;
  const after = stats ? contentOf(tree, path, before, stats) : missing(path, isTouched);
  const isChanged = !isSame(before, after) || (isTouched && after.kind === 'unsaved' && after !== NESTED_GIT);
  if (isChanged) {
    const changedAt = stats?.ctimeMs ?? parentChangedAt(tree.root, path);
    if (after.kind !== 'folder') dropChildren(tree, path, (change) => report(change, changedAt));
    report({ path, before, after }, changedAt);
  }
  setNode(tree, path, after);
  if (after.kind === 'folder') refreshFolder(tree, path, report);
}

/** A name that is not UTF-8 arrives garbled, so the file can be named but not reached. */
const missing = (path: string, isTouched: boolean): Content =>
  isTouched && path.includes('\ufffd') ? unsaved('unreadable', undefined) : ABSENT;

/** Only new paths are held against the rules: a rule that changes must not make an old file look added or deleted. */
function contentOf(tree: Tree, path: string, before: Content, stats: Stats): Content {
  if (path.endsWith('/.git')) return NESTED_GIT;
  if (before.kind === 'unsaved' && (before.reason === 'ignored' || stats.isDirectory())) {
    return unsaved(before.reason, stats);
  }
  if (before.kind === 'absent' && tree.rules.ignores(path, stats.isDirectory())) return unsaved('ignored', stats);
  const lent = before.kind === 'file' && before.borrowedSize !== undefined ? before.blob : undefined;
  return capture(tree.store, `${tree.root}/${path}`, { budget: tree.budget, lent });
}

function dropChildren(tree: Tree, folder: string, report: (change: Change) => void): void {
  tree.watcher?.remove(folder);
  for (const [name, node] of tree.folders.get(folder) ?? []) {
    const path = childPath(folder, name);
    dropChildren(tree, path, report);
    report({ path, before: typeof node === 'number' ? lentContent(tree.index, node) : node, after: ABSENT });
  }
  tree.folders.delete(folder);
}

function parentChangedAt(root: string, path: string): number {
  const [parent] = splitPath(path);
  return statOf(`${root}/${parent}`)?.ctimeMs ?? (parent ? parentChangedAt(root, parent) : Date.now());
}
