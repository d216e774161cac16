import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, commitOf, git, gitList, gitText } from '../../host/git.ts';
import { statePath, type Workspace } from '../../host/paths.ts';
import { conversationFolder } from '../../journal/store.ts';
import { inTurn, isPresent } from './create.ts';
import { type Owner, type Worktree, worktreeOf } from './place.ts';
import { requireTrustedGit } from './programs.ts';
import { holdsWork, submodulesOf } from './submodules.ts';

/** What exists only in a worktree or on its branch. */
type Holdings = {
  commits: number;
  /** Uncommitted files, and the submodules and nested repositories that may hold some. */
  files: string[];
  /** Taken to be made by a program, unless the conversation wrote them. */
  ignored: string[];
};

async function filesIn(worktree: Worktree, written: Iterable<string>): Promise<Omit<Holdings, 'commits'>> {
  const { path } = worktree;
  const options = ['-z', '--porcelain', '--no-renames', '-unormal', '--ignored', '--ignore-submodules=dirty'];
  const [status, submodules] = await Promise.all([gitList(path, ['status', ...options]), submodulesOf(worktree)]);
  const named = (isIgnored: boolean): string[] =>
    status.filter((entry) => entry.startsWith('!!') === isIgnored).map((entry) => entry.slice(3));
  const changed: string[] = [];
  for (const submodule of submodules) if (await holdsWork(worktree, submodule)) changed.push(`${submodule.name}/`);
  const ignored = named(true);
  const isIgnored = (file: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry));
  const ownIgnored = [...written].filter((file) => isIgnored(file) && existsSync(join(path, file)));
  return { files: [...named(false), ...changed, ...ownIgnored], ignored };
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
  return { commits, ...(present ? await filesIn(worktree, written) : { files: [], ignored: [] }) };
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
