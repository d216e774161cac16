// What changed while a command ran may be the user's own save. Before undo takes it back, it gets a plain copy that
// outlives later turns, the store's pruning and the conversation. Inside the project, tools would take it for source.
import { constants, copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../../host/attempt.ts';
import { errorCode } from '../../host/errors.ts';
import { personalFolder, type Workspace } from '../../host/paths.ts';
import { statOf } from './capture.ts';
import type { Change } from './content.ts';

const KEPT_MS = 30 * 24 * 3600 * 1000;

function removeOld(parent: string): void {
  for (const folder of readdirSync(parent).map((name) => join(parent, name))) {
    const age = Date.now() - (statOf(folder)?.mtimeMs ?? Date.now());
    if (age > KEPT_MS) attempt(() => rmSync(folder, { recursive: true }));
  }
}

function createFolder(id: string): string | undefined {
  const parent = join(personalFolder(), 'undone');
  try {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    removeOld(parent);
    return mkdtempSync(join(parent, `${id}-`));
  } catch (error) {
    // A home folder that cannot be written must not rule out undo. There is still `redo`.
    if (['EROFS', 'EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** Copies the files that the steps would replace or delete. Returns the folder, if there is one. */
export function keepCopies(workspace: Workspace, id: string, steps: Change[]): string | undefined {
  const paths = steps.flatMap(({ path, before }) => (before.kind === 'file' ? path : []));
  const folder = paths.length > 0 ? createFolder(id) : undefined;
  if (!folder) return undefined;
  const copyOf = (path: string): string => join(folder, path.replace(/^(\w):/, '$1'));
  try {
    for (const parent of new Set(paths.map(copyOf).map(dirname))) mkdirSync(parent, { recursive: true });
    for (const path of paths) copyFileSync(resolve(workspace.root, path), copyOf(path), constants.COPYFILE_FICLONE);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
  return folder;
}
