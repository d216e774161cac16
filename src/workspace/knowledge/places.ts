// Where instructions and skills are kept. This runs before every first request, so it only looks at names.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import { isInside, personalFolder, type Workspace } from '../../host/paths.ts';

/** What is `personal` was put there by the user. Anything else may have come with a clone. */
export type Source = { path: string; personal: boolean };

/** In the order in which they are read. */
const INSTRUCTION_NAMES = ['AGENTS.md', 'CLAUDE.md', 'CLAUDE.local.md'];

/** `top` and each folder on the way down to `bottom`. None when `bottom` lies elsewhere. */
export function foldersDown(top: string, bottom: string): string[] {
  if (bottom === top) return [top];
  return isInside(top, bottom) && dirname(bottom) !== bottom ? [...foldersDown(top, dirname(bottom)), bottom] : [];
}

function inAnyCase(folder: string): string[] {
  try {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^(agents|claude)\./i.test(name)) : [];
    return INSTRUCTION_NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted.toLowerCase()));
  } catch {
    // A folder that cannot be listed can still be passed through.
    return INSTRUCTION_NAMES;
  }
}

function existing(folder: string, names: string[], personal: boolean): Source[] {
  return names.map((name) => ({ path: folder + sep + name, personal })).filter(({ path }) => existsSync(path));
}

/** Below the root the spelling counts, since `docs/agents.md` is a page about agents. */
export function instructionsIn({ root }: Workspace, folder: string): Source[] {
  const names = folder.length > root.length ? INSTRUCTION_NAMES : inAnyCase(folder);
  return existing(folder, [...names, `.claude${sep}CLAUDE.md`], false);
}

/** Personal ones first, then from the top down. Of the folders above the root, only those in the home folder count. */
export function startingInstructions(workspace: Workspace): Source[] {
  const { root, cwd, project = root } = workspace;
  const personal = [join(homedir(), '.claude'), personalFolder()];
  const folders = [...foldersDown(homedir(), project).slice(0, -1), ...foldersDown(root, cwd)];
  // A worktree lacks what was never committed, such as CLAUDE.local.md.
  const uncommitted = project === root ? [] : INSTRUCTION_NAMES.filter((name) => !existsSync(root + sep + name));
  return [
    ...personal.flatMap((folder) => existing(folder, inAnyCase(folder), true)),
    ...folders.flatMap((folder) => instructionsIn(workspace, folder)),
    ...existing(project, uncommitted, false),
  ];
}

export function ruleFolders({ root }: Workspace): Source[] {
  const rules = [`.claude${sep}rules`];
  return [...existing(homedir(), rules, true), ...existing(root, rules, false)];
}

/** Of two skills with one name, the one in the earlier place is used. A worktree has those of the main checkout. */
export function skillFolders({ root, cwd, project = root }: Workspace): Source[] {
  const shared = [`.claude${sep}skills`, `.agents${sep}skills`, `.claude${sep}commands`];
  return [
    ...existing(personalFolder(), ['skills'], true),
    ...existing(homedir(), shared, true),
    ...foldersDown(project, project === root ? cwd : join(project, relative(root, cwd)))
      .reverse()
      .flatMap((folder) => existing(folder, [`.devstation${sep}skills`, ...shared], false)),
  ];
}

export const MEMORY_FILE = 'memory.md';
