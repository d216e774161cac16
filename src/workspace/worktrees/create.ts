import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../host/errors.ts';
import { askGit, commitOf, GitFailure, git, gitText } from '../../host/git.ts';
import type { Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { gitFolders } from '../../host/sandbox/repositories.ts';
import type { WorktreeFacts } from '../../journal/events.ts';
import { branchNames, repositoryOf, type Worktree, worktreePath } from './place.ts';
import { requireTrustedGit } from './programs.ts';

/** Where a new worktree starts. Empty: at the checkout's HEAD. `at` is a commit other than `start` to check out. */
export type Origin = Partial<Omit<WorktreeFacts, 'branch' | 'prepared'>> & { at?: string };

const ADD = ['-c', 'checkout.workers=0', '-c', 'checkout.thresholdForParallelism=1000', 'worktree', 'add', '-q'];
const NAME_TAKEN = /branch named .* already exists|cannot lock ref/;
/** git reads the records of all worktrees, and trips over one that another process is still writing. */
const RACE = /failed to read .*commondir/;

let queue: Promise<unknown> = Promise.resolve();

/** Changes to the list of worktrees go one at a time. */
export function inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
  const result = queue.then(change);
  queue = result.catch(() => {});
  return result;
}

async function headOf(repository: string): Promise<{ base?: string; start: string }> {
  const [start = '', ref = ''] = (
    await gitText(repository, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']).catch((error) => {
      if (!(error instanceof GitFailure && /bad revision/.test(error.complaint))) throw error;
      throw new UserError('no-commits', 'A worktree starts from a commit, and there is none yet. Make a first commit.');
    })
  ).split('\n');
  return { start, base: /^refs\/heads\/(.+)/.exec(ref)?.[1] };
}

async function addBranch(repository: string, id: string, commit: string, retries = 3): Promise<string> {
  for (const branch of branchNames(id)) {
    try {
      await git(repository, [...ADD, '--no-track', '-b', branch, worktreePath(id), commit]);
      return branch;
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      if (NAME_TAKEN.test(error.complaint)) continue;
      // git leaves the branch behind. With the old value given, only one that is still at its start can go.
      await askGit(repository, ['update-ref', '-d', `refs/heads/${branch}`, commit]);
      if (retries > 0 && RACE.test(error.complaint)) return addBranch(repository, id, commit, retries - 1);
      throw error;
    }
  }
  throw new UserError('branch-taken', `The branches ${branchNames(id).join(' and ')} cannot be made. Try again.`);
}

export async function createWorktree(workspace: Workspace, id: string, origin: Origin): Promise<WorktreeFacts> {
  const { at, github, folder = github ? '' : relative(workspace.root, workspace.cwd) } = origin;
  const repository = repositoryOf(workspace, github);
  if (!existsSync(join(repository, '.git'))) {
    throw new UserError('no-repository', `A worktree needs git, and ${repository} is not a repository. Run git init.`);
  }
  await requireTrustedGit(repository);
  mkdirSync(dirname(worktreePath(id)), { recursive: true, mode: 0o700 });
  // The checkout starts first and HEAD is read meanwhile, so that the wait is that of the checkout alone.
  const [head, branch] = await Promise.allSettled([
    origin.start ? { base: origin.base, start: origin.start } : setImmediate(repository).then(headOf),
    inTurn(() => addBranch(repository, id, at ?? origin.start ?? 'HEAD')),
  ]);
  if (head.status === 'rejected') throw head.reason;
  if (branch.status === 'rejected') throw branch.reason;
  return { branch: branch.value, ...head.value, folder, github };
}

function commonFolder(checkout: string): string | undefined {
  const folder = gitFolders(join(checkout, '.git')).at(-1);
  return folder && realPath('/', folder);
}

/** Whether the folder is there. Throws if it is, but belongs to another repository. */
export async function isPresent({ path, repository }: Worktree): Promise<boolean> {
  if (!existsSync(path)) return false;
  // The checkout was moved or renamed.
  if (!commonFolder(path) && commonFolder(repository)) await askGit(repository, ['worktree', 'repair']);
  const common = commonFolder(path);
  if (common && common === commonFolder(repository)) return true;
  throw new UserError('foreign-worktree', `${path} is no longer a worktree of ${repository}. Move it away to go on.`);
}

/** Makes sure that the worktree can be used. True when it had been removed and was made again. */
export async function reopenWorktree(worktree: Worktree): Promise<boolean> {
  const { id, path, repository, branch, start } = worktree;
  if (!commonFolder(repository)) {
    throw new UserError(
      'no-repository',
      `The repository of ${id}, ${repository}, is gone. Its files may be in ${path}.`,
    );
  }
  await requireTrustedGit(repository);
  if (await isPresent(worktree)) return false;
  const source = (await commitOf(repository, `refs/heads/${branch}`)) ? [path, branch] : ['-b', branch, path, start];
  await inTurn(async () => {
    // Not `prune`, which would also forget the user's own worktrees on a disk that is unplugged.
    await askGit(repository, ['worktree', 'remove', path]);
    await git(repository, [...ADD, ...source]);
  });
  return true;
}
