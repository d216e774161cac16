import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { draftBeside, replaceFile } from '../../host/replace-file.ts';
import { capture, isSameInode, statOf } from './capture.ts';
import { ABSENT, type Change, type Content, isSame, modeOf } from './content.ts';
import { obstacleAbove } from './plan.ts';
import type { Store } from './store.ts';

/** Carries out a plan's steps, which are sorted by path. Each file is replaced in one move. */
export function applySteps(workspace: Workspace, store: Store, steps: Change[]): void {
  const holds = (path: string, expected: Content): boolean => {
    const absolute = resolve(workspace.root, path);
    return !obstacleAbove(workspace, absolute) && isUnchanged(store, absolute, expected);
  };
  const checked = (path: string, expected: Content): string => {
    if (holds(path, expected)) return resolve(workspace.root, path);
    throw new UserError('changed', `${path} changed just now, so it was left alone.`);
  };
  const changesKind = ({ before, after }: Change): boolean => before.kind !== after.kind;

  for (const { path, before } of steps.filter(changesKind).reverse()) {
    if (before.kind !== 'absent') (before.kind === 'folder' ? rmdirSync : unlinkSync)(checked(path, before));
  }
  for (const step of steps) {
    const { path, before, after } = step;
    const expected = changesKind(step) ? ABSENT : before;
    if (after.kind === 'absent') continue;
    if (holds(path, expected)) write(store, resolve(workspace.root, path), after);
    // A hard link to an earlier step's file is done already.
    else checked(path, after);
  }
  // Last, since a folder may be read-only.
  for (const { path, after } of steps.toReversed()) {
    if (after.kind === 'folder') chmodSync(checked(path, after), after.mode);
  }
}

function isUnchanged(store: Store, path: string, expected: Content): boolean {
  const current = capture(store, path);
  return expected.kind === 'folder' ? current.kind === 'folder' : isSame(current, expected);
}

function write(store: Store, path: string, content: Content): void {
  mkdirSync(content.kind === 'folder' ? path : dirname(path), { recursive: true });
  if (content.kind !== 'file' && content.kind !== 'link') return;
  const bytes = store.read(content.blob);
  if (!bytes) throw new UserError('no-checkpoint', `The saved copy of ${path} is gone.`);
  const stats = statOf(path);
  // After `ln -f other path`, writing through the link would overwrite the other file.
  const isNewLink = stats !== undefined && stats.nlink > 1 && !isSameInode(content.stamp, stats);
  if (content.kind === 'file' && stats && !isNewLink) replaceFile(path, bytes, content.mode);
  else putNew(path, bytes, modeOf(content));
}

/** A file, or without `mode` a link. It keeps nothing of what was at the path, which saves most of the system calls. */
function putNew(path: string, bytes: Buffer, mode: number | undefined): void {
  const draft = draftBeside(path);
  try {
    if (mode === undefined) symlinkSync(bytes, draft);
    else {
      writeFileSync(draft, bytes, { flag: 'wx', mode: 0o600 });
      chmodSync(draft, mode);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw Object.assign(error as Error, { path });
  }
}
