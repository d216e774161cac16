import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { errorCode, UserError } from '../../host/errors.ts';
import { REPOSITORY_NAME } from '../worktrees/place.ts';
import type { GitHub } from './api.ts';

type Access = { repository: string; defaultBranch: string; canPush: boolean };
export type PullRequest = { number: number; url: string };
type NewPullRequest = { title: string; body: string; head: string; base: string; draft: boolean };

const flag = v.optional(v.boolean());
const Named = v.object({ full_name: v.pipe(v.string(), v.regex(REPOSITORY_NAME)) });
const Repository = v.object({
  ...Named.entries,
  default_branch: v.string(),
  archived: flag,
  disabled: flag,
  allow_forking: flag,
  has_pull_requests: flag,
  pull_request_creation_policy: v.optional(v.string()),
  permissions: v.optional(v.object({ push: flag })),
});
const Pull = v.pipe(
  v.object({ number: v.number(), html_url: v.string() }),
  v.transform(({ number, html_url }) => ({ number, url: html_url })),
);

const FORK_WAITS_MS = [100, 500, 1000, 2000, 4000, 8000, 15_000, 30_000];

/** Throws unless a pull request could be opened, from the repository itself or from a fork. */
export async function checkAccess(github: GitHub, name: string): Promise<Access> {
  const found = await github.call(`/repos/${name}`, Repository).catch((error) => {
    if (errorCode(error) !== 'not-found') throw error;
    throw new UserError('not-found', `${github.web}/${name} does not exist, or the token cannot see it. Check both.`);
  });
  const closed = (cause: string): UserError => new UserError('closed', `${name} ${cause}. Nothing was sent to it.`);
  // The tokens of apps and workflows are told no permissions, or only false ones. The push itself then decides.
  const canPush = found.permissions?.push !== false || github.token.startsWith('ghs_');
  if (found.archived || found.disabled)
    throw closed(`is ${found.archived ? 'archived' : 'disabled'}, so it is read-only`);
  if (found.has_pull_requests === false) throw closed('has pull requests switched off');
  if (!canPush && found.allow_forking === false) throw closed('allows you neither to push nor to fork. Ask for access');
  if (!canPush && found.pull_request_creation_policy === 'collaborators_only') {
    throw closed('takes pull requests from collaborators only. Ask for access');
  }
  return { repository: found.full_name, defaultBranch: found.default_branch, canPush };
}

/** Makes the user's fork, or finds the one that they have, and waits until it has its branches. */
export async function ensureFork(github: GitHub, name: string): Promise<string> {
  const { full_name: fork } = await github.call(`/repos/${name}/forks`, Named, { default_branch_only: true });
  for (const wait of FORK_WAITS_MS) {
    const branches = await github.call(`/repos/${fork}/branches?per_page=1`, v.array(v.unknown())).catch((error) => {
      if (errorCode(error) !== 'not-found') throw error;
    });
    if (branches?.length) return fork;
    await sleep(wait, undefined, { signal: github.signal });
  }
  throw new UserError('blocked', `GitHub is still making the fork ${fork}. Try again in a few minutes.`);
}

/** `head` is `owner:branch`. */
export async function findPull(github: GitHub, name: string, head: string): Promise<PullRequest | undefined> {
  return (await github.call(`/repos/${name}/pulls?${new URLSearchParams({ head, state: 'open' })}`, v.array(Pull)))[0];
}

/** Returns the branch's open pull request where there is one already. */
export async function ensurePull(github: GitHub, name: string, pull: NewPullRequest): Promise<PullRequest> {
  return (
    (await findPull(github, name, pull.head)) ??
    github.call(`/repos/${name}/pulls`, Pull, pull).catch(async (error) => {
      const existing = /already exists/i.test(error.message) && (await findPull(github, name, pull.head));
      return existing || Promise.reject(error);
    })
  );
}
