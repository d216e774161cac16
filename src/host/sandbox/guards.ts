// A mount guards one existing file. It cannot guard a free name or a link, and it falls away when the file is
// replaced from outside. These checks, made around each command, cover those cases.
import { chmodSync, lstatSync, mkdtempSync, readlinkSync, renameSync, type Stats, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../attempt.ts';
import { displayPath, ensureStateFolder, isInside } from '../paths.ts';
import type { Layout, Rule, Site } from './rules.ts';

export type Guards = {
  /** `lost`: a read-only file was replaced, so the processes in the sandbox can now write to it. */
  state(): 'current' | 'outdated' | 'lost';
  /** Takes back what a command put at a guarded name. Returns notes for the model. */
  enforce(): string[];
  /** The same between commands, for what has not been accepted. */
  enforceOnJobs(): string[];
  isBreached(): boolean;
  /** Takes what is at these paths, or by default whatever has changed, to be the user's own. */
  accept(paths?: string[]): void;
};

type Name = { path: string; target?: string };

export const FOR_THE_MODEL = ' Tell the user, or pass outside: true.';

const statsOf = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

function identityOf(path: string): string {
  const stats = statsOf(path);
  // Inode numbers are reused at once.
  return stats ? `${stats.ino} ${stats.birthtimeMs}` : '';
}

const targetOf = (path: string): string | undefined =>
  statsOf(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;

const isTaken = ({ path, target }: Name): boolean =>
  target === undefined ? statsOf(path) !== undefined : targetOf(path) !== target;

/** `mayCreate` tells which of the absent paths this sandbox's commands are allowed to make. */
export function createGuards(site: Site, wanted: Rule[], layout: Layout, mayCreate: (path: string) => boolean): Guards {
  const { workspace, conversationId } = site;
  const locked = new Set(layout.rules.filter(({ access }) => access === 'lock').map(({ path }) => path));
  const guarded = [...wanted, ...layout.rules.filter(({ access }) => access === 'lock' || access === 'hide')];
  const paths = new Set([...guarded.map(({ path }) => path), ...layout.absent]);
  const identities = [...paths].map((path) => ({ path, identity: identityOf(path) }));
  const links = [...paths].filter((path) => targetOf(path) !== undefined);
  /** Names that must stay free, or stay links to the same target. */
  const names = [...new Set([...layout.absent, ...links])]
    .filter((path) => isInside(workspace.root, path) && !mayCreate(path))
    .map((path): Name => ({ path, target: targetOf(path) }));
  let unaccepted = names;

  // Moved and never deleted, because it could be the user's, saved while the command ran.
  function setAside(path: string): string {
    const name = displayPath(workspace, path);
    const folder = mkdtempSync(join(ensureStateFolder(workspace, 'sessions', conversationId), 'set-aside-'));
    // A command could otherwise keep it in place by taking away the right to write.
    for (const part of [dirname(path), path]) {
      const stats = lstatSync(part);
      if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(part, stats.mode | 0o700);
    }
    renameSync(path, join(folder, basename(path)));
    const place = displayPath(workspace, folder);
    return `${name} can run code later, so the sandbox does not let commands create it. It was moved to ${place}.${FOR_THE_MODEL}`;
  }

  function restore({ path, target }: Name): string[] {
    const notes = statsOf(path) ? [setAside(path)] : [];
    if (target === undefined) return notes;
    symlinkSync(target, path);
    return [...notes, `The link ${displayPath(workspace, path)} is protected, and was put back.`];
  }

  return {
    state() {
      const changed = identities.filter(({ path, identity }) => identityOf(path) !== identity);
      if (changed.length === 0) return 'current';
      return changed.some(({ path }) => locked.has(path)) ? 'lost' : 'outdated';
    },
    enforce: () => names.filter(isTaken).flatMap(restore),
    enforceOnJobs: () => unaccepted.filter(isTaken).flatMap(restore),
    isBreached: () => unaccepted.some(isTaken),
    accept(paths) {
      unaccepted = unaccepted.filter((name) => !(paths?.some((path) => isInside(name.path, path)) ?? isTaken(name)));
    },
  };
}
