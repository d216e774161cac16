// What a sandbox may touch, in a form that both bubblewrap and Seatbelt can enforce. Everything else is read-only.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isInside, personalFolder, type Workspace } from '../paths.ts';
import { realPath } from '../real-path.ts';
import { gitFolders, gitSettings, hooksInTree } from './repositories.ts';

export type Profile = { write: boolean; git: boolean; network: boolean };

export type GuardedPaths = {
  /** From the workspace root: read-only. */
  inWorkspace: readonly string[];
  /** From the home folder: read-only, even when the workspace holds them. */
  inHome: readonly string[];
  /** From the home folder: hidden. */
  credentials: readonly string[];
};

export type Site = {
  workspace: Workspace;
  conversationId: string;
  guarded: GuardedPaths;
  /** The real path of a folder that commands have in place of the user's home folder. */
  savedHome?: string;
};

/**
 * `lock` only takes writing away and `show` only undoes hiding, so a link that a project aims elsewhere gains nothing.
 * The deepest rule wins, and of two for one path the later.
 */
export type Rule = {
  path: string;
  access: 'write' | 'lock' | 'show' | 'hide';
  /** For `hide`: a folder of ours that is seen, and writable, in its place. */
  standIn?: string;
};

export type Layout = {
  /** Those that have an effect, shallowest first, on real paths. */
  rules: Rule[];
  /** Guarded paths in writable folders that do not exist yet. */
  absent: string[];
  /** Writable folders on the way to a guarded path. Renaming one would carry the guard away and free the name. */
  pinned: string[];
};

export const rulesOf = (access: Rule['access'], paths: string[]): Rule[] => paths.map((path) => ({ path, access }));

export const realHome = (): string => realPath('/', homedir());

/** `repositories` holds the `.git` of the workspace and of those nested in it. */
export function rulesFor(
  { workspace, conversationId, guarded, savedHome }: Site,
  profile: Profile,
  repositories: string[],
): Rule[] {
  const { root, state } = workspace;
  const home = realHome();
  const personal = realPath('/', personalFolder());
  const under = (folder: string, paths: readonly string[]): string[] => paths.map((path) => join(folder, path));
  const git = repositories.flatMap(gitFolders);
  return [
    ...rulesOf('show', home === '/tmp' ? [] : [home]),
    { path: root, access: profile.write ? 'write' : 'show' },
    ...rulesOf('lock', [...under(root, guarded.inWorkspace), ...repositories, ...git]),
    ...rulesOf('lock', repositories.flatMap(hooksInTree)),
    ...rulesOf('lock', isInside(root, home) ? under(home, guarded.inHome) : []),
    ...rulesOf(profile.git ? 'write' : 'show', git),
    ...rulesOf('lock', profile.git ? git.flatMap(gitSettings) : []),
    ...rulesOf('hide', [...under(home, guarded.credentials), personal, join(state, 'checkpoints')]),
    ...rulesOf('show', [join(personal, 'skills'), join(state, 'sessions', conversationId)]),
    ...rulesOf(profile.write ? 'write' : 'show', savedHome ? [savedHome] : []),
  ];
}

export function layOut(wanted: Rule[]): Layout {
  const rules: Rule[] = [];
  const absent: string[] = [];
  const pinned = new Set<string>();
  for (const rule of resolveLinks(wanted).sort((a, b) => a.path.length - b.path.length)) {
    const { path, access } = rule;
    const around = ruleAt(rules, path);
    if (!changesAnything(access, around?.access)) continue;
    const missing = firstMissing(path);
    if (!missing) rules.push(rule);
    if (around?.access !== 'write' || access === 'write') continue;
    if (missing) absent.push(missing);
    // A pin makes renames across it fail, which is too much to ask of all the folders above a nested repository.
    if (path.endsWith('/.git')) continue;
    for (let folder = dirname(missing ?? path); folder.length > around.path.length; folder = dirname(folder)) {
      pinned.add(folder);
    }
  }
  return { rules, absent: [...new Set(absent)], pinned: [...pinned] };
}

/** What is shown keeps its name, since the link that leads to it is hidden. So what it holds is hidden twice. */
function resolveLinks(wanted: Rule[]): Rule[] {
  const real = wanted.map((rule) => ({ ...rule, name: rule.path, path: realPath('/', rule.path) }));
  const links = real.filter(({ access, name, path }) => access === 'show' && name !== path);
  return real.flatMap(({ name, ...rule }) => {
    if (rule.access === 'show') return [{ ...rule, path: name }];
    const through = rule.access === 'hide' ? links.filter((link) => isInside(link.path, rule.path)) : [];
    return [rule, ...through.map((link) => ({ ...rule, path: join(link.name, relative(link.path, rule.path)) }))];
  });
}

export function ruleAt(ordered: Rule[], path: string): Rule | undefined {
  return ordered.findLast((rule) => rule.path === '/' || `${path}/`.startsWith(`${rule.path}/`));
}

function changesAnything(access: Rule['access'], around: Rule['access'] | undefined): boolean {
  if (access === 'lock') return around === 'write';
  if (access === 'show') return around === 'hide';
  return access !== around;
}

function firstMissing(path: string): string | undefined {
  return existsSync(path) ? undefined : (firstMissing(dirname(path)) ?? path);
}
