import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, commitOf, git, gitList, gitText } from '../../host/git.ts';
import { statePath, type Workspace } from '../../host/paths.ts';
import { conversationFolder } from '../../journal/store.ts';
import { inTurn, isPresent } from './create.ts';
import { type Owner, type Worktree, worktreeOf } from './place.ts';
import { requireTrustedGit } from './programs.ts';

/** What exists only in a worktree or on its branch. */
export type Holdings = {
  commits: number;
  /** Uncommitted files, and nested repositories, whose insides are not looked at. */
  files: string[];
  /** Taken to be made by a program, unless the conversation wrote them. */
  ignored: string[];
};

const hasEntries = (folder: string): boolean => existsSync(folder) && readdirSync(folder).length > 0;

async function filesIn(path: string, written: Iterable<string>): Promise<Omit<Holdings, 'commits'>> {
  const options = ['-z', '--porcelain', '--no-renames', '-unormal', '--ignored', '--ignore-submodules=dirty'];
  const [status, index] = await Promise.all([
    gitList(path, ['status', ...options]),
    gitList(path, ['ls-files', '-z', '--stage']),
  ]);
  const named = (isIgnored: boolean): string[] =>
    status.filter((entry) => entry.startsWith('!!') === isIgnored).map((entry) => entry.slice(3));
  const submodules = index
    .filter((entry) => entry.startsWith('160000'))
    .map((entry) => `${entry.slice(entry.indexOf('\t') + 1)}/`)
    .filter((folder) => hasEntries(join(path, folder)));
  const ignored = named(true);
  const isIgnored = (file: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry));
  const ownIgnored = [...written].filter((file) => isIgnored(file) && existsSync(join(path, file)));
  return { files: [...named(false), ...submodules, ...ownIgnored], ignored };
}

export async function holdingsOf(worktree: Worktree, written: Iterable<string>): Promise<Holdings> {
  const { path, repository, branch } = worktree;
  const present = await isPresent(worktree);
  if (!existsSync(join(repository, '.git'))) return { commits: 0, files: [], ignored: [] };
  await requireTrustedGit(repository);
  const tips = [await commitOf(repository, `refs/heads/${branch}`), present && (await commitOf(path, 'HEAD'))];
  const elsewhere = ['--not', `--exclude=${branch}`, '--branches', '--remotes', '--tags'];
  // The start is the user's own, even where no branch holds it.
  const own = [...tips.flatMap((tip) => tip || []), ...elsewhere, worktree.start];
  const commits = Number(await gitText(repository, ['rev-list', '--count', '--ignore-missing', ...own]));
  return { commits, ...(present ? await filesIn(path, written) : { files: [], ignored: [] }) };
}

export function removeWorktree(worktree: Worktree): Promise<void> {
  const { path, repository, branch } = worktree;
  return inTurn(async () => {
    await ((await isPresent(worktree)) ? git : askGit)(repository, ['worktree', 'remove', '--force', path]);
    if (await commitOf(repository, `refs/heads/${branch}`)) await git(repository, ['branch', '-q', '-D', branch]);
  });
}

/** The journal goes last, so that a removal that fails can be run again. */
export async function removeConversation(workspace: Workspace, owner: Owner): Promise<void> {
  const worktree = worktreeOf(workspace, owner);
  if (worktree) await removeWorktree(worktree);
  rmSync(statePath(workspace, 'checkpoints', owner.id), { recursive: true, force: true });
  rmSync(conversationFolder(workspace, owner.id), { recursive: true });
}
