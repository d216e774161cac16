// The only git commands that hold the token. They get it through their environment, for one server alone.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { askGit, GitFailure, git, gitList } from '../../host/git.ts';
import { withLock } from '../../host/lock.ts';
import { ensureStateFolder, type Workspace } from '../../host/paths.ts';
import { registerSecret } from '../../host/secrets.ts';
import type { GitHubTarget } from '../../journal/events.ts';
import { cloneParts } from '../worktrees/place.ts';
import { requireTrustedGit } from '../worktrees/programs.ts';
import type { GitHub } from './api.ts';

/** Anything else in the clone's config could send the token through a proxy, or hand it to a program. */
const ORDINARY_KEY = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|hookspath|autocrlf)',
    'extensions\\.(objectformat|refstorage)|remote\\.[\\w-]+\\.(url|fetch)|submodule\\..*\\.(url|active)',
    '(branch|user|lfs|commit|pull)\\..*',
  ].join('|')})$`,
);

const urlOf = ({ web }: GitHub, repository: string): string => `${web}/${repository}.git`;

function environmentFor({ web, token }: GitHub): Record<string, string> {
  const credentials = Buffer.from(`x-access-token:${token}`).toString('base64');
  registerSecret(credentials);
  const settings = [
    [`http.${web}/.extraHeader`, ''],
    [`http.${web}/.extraHeader`, `Authorization: Basic ${credentials}`],
    ['http.followRedirects', 'false'],
    ['credential.helper', ''],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    ...Object.fromEntries(pairs),
    GIT_CONFIG_COUNT: String(first + settings.length),
    // A user's own config may turn the address into an ssh one.
    GIT_ALLOW_PROTOCOL: 'http:https:ssh',
    GIT_ASKPASS: '',
  };
}

async function withToken(github: GitHub, clone: string, args: string[]): Promise<void> {
  const keys = await gitList(clone, ['config', '-z', '--local', '--name-only', '--list']);
  const odd = keys.find((key) => !ORDINARY_KEY.test(key));
  if (odd) {
    const file = join(clone, '.git', 'config');
    throw new UserError('untrusted', `${file} sets ${odd}, so git is not given the token there. Remove that setting.`);
  }
  await git(clone, args, { env: environmentFor(github), signal: github.signal }).catch((error) => {
    if (!(error instanceof GitFailure && /could not read Username|error: 40[13]/.test(error.complaint))) throw error;
    throw new UserError(
      'auth',
      `${github.web} refused the token for git ${args[0]}. It must be allowed to write contents.`,
    );
  });
}

export function fetchBranch(github: GitHub, clone: string, repository: string, branch: string): Promise<void> {
  const refspec = `+refs/heads/${branch}:refs/remotes/origin/${branch}`;
  return withToken(github, clone, ['fetch', '-q', '--no-recurse-submodules', urlOf(github, repository), refspec]);
}

/** Makes or updates the clone, and returns its folder. After a kill at any point, the next call completes it. */
export async function updateClone(
  github: GitHub,
  workspace: Workspace,
  target: GitHubTarget,
  base: string,
): Promise<string> {
  const clone = ensureStateFolder(workspace, ...cloneParts(target));
  const url = urlOf(github, target.repository);
  if (!existsSync(join(clone, '.git', 'objects'))) await git(clone, ['init', '-q', '--template=']);
  await withLock(join(clone, '.git'), async () => {
    const origin = await askGit(clone, ['config', '--local', 'remote.origin.url']);
    if (!origin) await git(clone, ['remote', 'add', 'origin', url]);
    else if (origin.toLowerCase() !== url.toLowerCase()) {
      throw new UserError('other-clone', `${clone} is a clone of ${origin}. Run repo from another folder.`);
    }
    await fetchBranch(github, clone, target.repository, base).catch((error) => {
      if (!/couldn't find remote ref|invalid refspec/.test(error.message)) throw error;
      throw new UserError('no-base', `${target.repository} has no commits on "${base}" for a pull request to go into.`);
    });
    await requireTrustedGit(clone);
    // Only for people to look at. Where they have edited it, it stays as it is.
    await askGit(clone, ['checkout', '-q', '--no-overwrite-ignore', '--detach', `refs/remotes/origin/${base}`]);
  });
  return clone;
}

/** Never by force. */
export async function pushCommit(
  github: GitHub,
  clone: string,
  to: { repository: string; branch: string },
  commit: string,
): Promise<void> {
  const options = ['-q', '--no-follow-tags', '--recurse-submodules=no'];
  await withToken(github, clone, [
    'push',
    ...options,
    urlOf(github, to.repository),
    `${commit}:refs/heads/${to.branch}`,
  ]);
  await git(clone, ['update-ref', `refs/remotes/origin/${to.branch}`, commit]);
}
