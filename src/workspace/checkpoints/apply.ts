import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { draftBeside, replaceFile } from '../../host/replace-file.ts';
import { stampFrom, statOf } from './capture.ts';
import { type Change, type Content, stampOf } from './content.ts';
import { obstacleAbove } from './plan.ts';
import { isInReach } from './reach.ts';
import type { Store } from './store.ts';

/** As `draftBeside` names them. */
const DRAFT = /^\.devstation-[0-9a-z]+\.tmp$/;

/** Carries out a plan's steps, which are sorted by path. Each file is replaced in one move. */
export function applySteps(workspace: Workspace, store: Store, steps: Change[]): void {
  const checked = (path: string, expected: Content | undefined): string => {
    const absolute = resolve(workspace.root, path);
    const stats = statOf(absolute);
    const holds =
      expected?.kind === 'folder'
        ? stats?.isDirectory()
        : (stats && stampFrom(stats)) === (expected && stampOf(expected));
    if (holds && !obstacleAbove(workspace, absolute)) return absolute;
    throw new UserError('changed', `${path} changed just now, so it was left alone.`);
  };
  const changesKind = ({ before, after }: Change): boolean => before.kind !== after.kind;

  for (const { path, before } of steps.filter(changesKind).reverse()) {
    if (before.kind !== 'absent') (before.kind === 'folder' ? rmdirSync : unlinkSync)(checked(path, before));
  }
  for (const step of steps) {
    if (step.after.kind === 'absent') continue;
    write(store, checked(step.path, changesKind(step) ? undefined : step.before), step.after);
  }
  // Last, since a folder may be read-only.
  for (const { path, after } of steps.toReversed()) {
    if (after.kind === 'folder') chmodSync(checked(path, after), after.mode);
  }
}

/** Removes the temporary files that a kill left beside these paths. */
export async function removeDrafts(workspace: Workspace, steps: Change[]): Promise<void> {
  const folders = new Set<string>();
  for (const { path } of steps)
    if (await isInReach(workspace, path)) folders.add(dirname(resolve(workspace.root, path)));
  for (const folder of folders) {
    if (!statOf(folder)?.isDirectory() || obstacleAbove(workspace, folder)) continue;
    for (const name of readdirSync(folder)) if (DRAFT.test(name)) rmSync(join(folder, name), { force: true });
  }
}

function write(store: Store, path: string, content: Content): void {
  mkdirSync(content.kind === 'folder' ? path : dirname(path), { recursive: true });
  if (content.kind !== 'file' && content.kind !== 'link') return;
  const bytes = store.read(content.blob);
  if (!bytes) throw new UserError('no-checkpoint', `The saved copy of ${path} is gone.`);
  if (content.kind === 'file') replaceFile(path, bytes, content.mode);
  else {
    const draft = draftBeside(path);
    symlinkSync(bytes, draft);
    renameSync(draft, path);
  }
}
