// A worktree's submodules borrow the objects of the checkout's own, so filling them takes no network and little room.
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { askGit, commitOf, GitFailure, git, gitList, gitText } from '../../host/git.ts';
import { entriesOf } from '../../host/lenient-read.ts';
import { realPath } from '../../host/real-path.ts';
import { gitFolderOf } from '../git-folder.ts';
import type { Worktree } from './place.ts';
import { requireTrustedGit } from './programs.ts';

type Pair = Pick<Worktree, 'path' | 'repository'>;
/** `name` is its path from the root. */
type Submodule = Pair & { name: string; commit: string };

/** The commit that we checked out. As a remote's branch, it tells the user's commits from those made here. */
const START = 'refs/remotes/checkout/start';

export async function submodulesOf({ path, repository }: Pair): Promise<Submodule[]> {
  return (await gitList(path, ['ls-files', '-z', '--stage'])).flatMap((entry) => {
    const [, commit, name] = /^160000 (\w+) 0\t(.+)/s.exec(entry) ?? [];
    return commit && name ? { name, commit, path: join(path, name), repository: join(repository, name) } : [];
  });
}

/** Where git would keep it: out of the sandbox's reach, and removed with the worktree. */
const gitFolderFor = (parent: Pair, { name }: Submodule): string => join(gitFolderOf(parent.path), 'modules', name);

const isEmptyFolder = (path: string): boolean => entriesOf(path).length === 0;

async function checkOut({ path, commit }: Submodule): Promise<void> {
  await git(path, ['checkout', '-q', '--no-recurse-submodules', '--no-overwrite-ignore', '--detach', commit]);
  await git(path, ['update-ref', START, commit]);
}

async function clone(parent: Pair, submodule: Submodule): Promise<void> {
  const { path, repository, commit } = submodule;
  const gitFolder = gitFolderFor(parent, submodule);
  // Asked first, so that a failure leaves the folder empty.
  await git(repository, ['--git-dir=.git', 'cat-file', '-e', commit]);
  mkdirSync(dirname(gitFolder), { recursive: true });
  const options = ['-q', '--shared', '--no-checkout', '--template=', '-o', 'origin', '--separate-git-dir', gitFolder];
  await git(parent.path, ['clone', ...options, '--', repository, path], { env: { GIT_ALLOW_PROTOCOL: 'file' } });
  // Otherwise a push from here would go into the user's checkout.
  const url = await askGit(repository, ['config', 'remote.origin.url']);
  await git(path, ['config', ...(url ? ['--', 'remote.origin.url', url] : ['--remove-section', 'remote.origin'])]);
  await checkOut(submodule);
}

/** Whether it holds files or commits that exist nowhere else. One that we did not fill is not looked into. */
export async function holdsWork(parent: Pair, submodule: Submodule): Promise<boolean> {
  const { path } = submodule;
  if (isEmptyFolder(path)) return false;
  if (gitFolderOf(path) !== gitFolderFor(parent, submodule) || !(await commitOf(path, START))) return true;
  await requireTrustedGit(path);
  if (await gitText(path, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags'])) return true;
  if (await gitText(path, ['status', '--porcelain', '-unormal', '--ignore-submodules=dirty'])) return true;
  for (const inner of await submodulesOf(submodule)) if (await holdsWork(submodule, inner)) return true;
  return false;
}

/**
 * Fills the empty submodules, and moves those that hold no work to the commit that is now recorded for them.
 * Returns the names of those for which that failed, mostly because the checkout lacks the commit.
 */
export async function updateSubmodules(parent: Pair): Promise<string[]> {
  if (!existsSync(join(parent.path, '.gitmodules'))) return [];
  const lacking: string[] = [];
  for (const submodule of await submodulesOf(parent)) {
    const { name, path } = submodule;
    // A command may have put a link there, and git runs outside the sandbox.
    if (realPath('/', path) !== path) continue;
    const isEmpty = isEmptyFolder(path);
    if (!isEmpty && (await holdsWork(parent, submodule))) continue;
    try {
      await (isEmpty ? clone(parent, submodule) : checkOut(submodule));
      lacking.push(...(await updateSubmodules(submodule)).map((inner) => `${name}/${inner}`));
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      lacking.push(name);
    }
  }
  return lacking;
}
