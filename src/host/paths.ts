import { accessSync, constants, existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { UserError } from './errors.ts';

/** All paths are absolute and free of symbolic links. */
export type Workspace = {
  /** The git root, else the folder. */
  root: string;
  /** Where devstation was started. The model's relative paths and its commands start here. */
  cwd: string;
  /** `.devstation` under the root. It may not exist yet. */
  state: string;
  /** In a worktree: the root of the user's checkout, which holds `state` and whose trust applies. */
  project?: string;
};

/** `~/.devstation` */
export function personalFolder(): string {
  return resolve(process.env.DEVSTATION_HOME || join(homedir(), '.devstation'));
}

export function findWorkspace(folder: string): Workspace {
  const cwd = realpathSync.native(folder);
  let root = cwd;
  while (!existsSync(join(root, '.git')) && dirname(root) !== root) root = dirname(root);
  if (!existsSync(join(root, '.git'))) root = cwd;
  return { root, cwd, state: join(root, '.devstation') };
}

/** Whether `path` is `folder` or lies under it. Compares text only. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path as people read it: from the workspace root with forward slashes, or whole when it lies outside. */
export function displayPath({ root }: Workspace, path: string): string {
  return isInside(root, path) ? relative(root, path).replaceAll(sep, '/') || '.' : path;
}

const STATE_IGNORE = '/.gitignore\n/sessions/\n/checkpoints/\n/index/\n/repos/\n';

/** A folder under `.devstation`, not yet created. A cloned project could aim a link at any folder, so links are refused. */
export function statePath({ state }: Workspace, ...parts: string[]): string {
  let path = state;
  for (const part of ['', ...parts]) {
    path = join(path, part);
    if (path !== personalFolder() && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new UserError(
        'state-link',
        `${path} is a symbolic link, which devstation does not follow. Remove the link.`,
      );
    }
  }
  return path;
}

/** Creates an owner-only folder under `.devstation`, hidden from git. */
export function ensureStateFolder(workspace: Workspace, ...parts: string[]): string {
  const path = statePath(workspace, ...parts);
  // A recursive mkdir would report a read-only folder as a missing one.
  if (!existsSync(workspace.state)) accessSync(dirname(workspace.state), constants.W_OK);
  mkdirSync(workspace.state, { recursive: true });
  const ignore = join(workspace.state, '.gitignore');
  if (!lstatSync(ignore, { throwIfNoEntry: false })) writeFileSync(ignore, STATE_IGNORE);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
