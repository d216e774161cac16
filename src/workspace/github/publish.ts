// From a worktree to a pull request. Every step can be done again, so a kill between any two costs nothing.
import { UserError } from '../../host/errors.ts';
import { commitOf, GitFailure } from '../../host/git.ts';
import type { GitHubTarget, Published } from '../../journal/events.ts';
import type { Worktree } from '../worktrees/place.ts';
import { type Base, baseOf } from '../worktrees/work.ts';
import { serverAt } from './address.ts';
import { connect, type GitHub } from './api.ts';
import { fetchBranch, pushCommit } from './clone.ts';
import { checkAccess, ensureFork, ensurePull, findPull, type PullRequest } from './repository.ts';

export type Destination = {
  github: GitHub;
  repository: string;
  viaFork: boolean;
  /** The branch's pull request, where it has one that is open. */
  open?: PullRequest;
};

const headOf = (repository: string, branch: string): string => `${repository.split('/')[0]}:${branch}`;

export const noPushRights = (repository: string): UserError =>
  new UserError(
    'no-push',
    `The token may not push to ${repository}. Pass --fork to send the change from your own fork.`,
  );

/** Asks GitHub afresh, since rights change and a journal is not proof of them. */
export async function destinationOf(
  { branch }: Worktree,
  target: GitHubTarget,
  signal: AbortSignal,
): Promise<Destination> {
  const github = await connect(serverAt(target.host), signal);
  const { repository, canPush } = await checkAccess(github, target.repository);
  if (!canPush && !target.fork) throw noPushRights(repository);
  const open = await findPull(github, repository, headOf(target.published?.pushedTo ?? repository, branch));
  return { github, repository, viaFork: Boolean(target.fork), open };
}

export async function publish(
  { id, branch, base = '', repository: clone, github: target }: Worktree,
  { github, repository, viaFork }: Destination,
  { commit, title, body }: { commit: string; title: string; body: string },
): Promise<Published> {
  const pushedTo = viaFork ? await ensureFork(github, repository) : repository;
  await pushCommit(github, clone, { repository: pushedTo, branch }, commit).catch((error) => {
    if (!(error instanceof GitFailure)) throw error;
    const advice = /fetch first|non-fast-forward/.test(error.complaint)
      ? `${branch} has commits there that are not here. Take them in with \`devstation rebase ${id}\`, then resume.`
      : `${error.complaint}\nWhen that is put right, resume.`;
    throw new UserError(
      'push-rejected',
      `The push to ${pushedTo} failed, and the work is safe on ${branch}. ${advice}`,
    );
  });
  const pull = { title, body, head: headOf(pushedTo, branch), base, draft: Boolean(target?.draft) };
  return { ...(await ensurePull(github, repository, pull)), pushedTo, commit };
}

/** A branch that is on GitHub follows its copy there, so that the next push needs no force. Any other follows its base. */
export async function fetchUpstream(
  worktree: Worktree,
  target: GitHubTarget,
  signal: AbortSignal,
  named?: string,
): Promise<Base> {
  const { repository: clone, branch, base = '' } = worktree;
  const github = await connect(serverAt(target.host), signal);
  const { repository } = await checkAccess(github, target.repository);
  const isPushed = await commitOf(clone, `refs/remotes/origin/${branch}`);
  const name = isPushed ? branch : (named ?? base);
  await fetchBranch(github, clone, isPushed && target.fork ? await ensureFork(github, repository) : repository, name);
  return baseOf(worktree, name);
}
