import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { askGit, commitOf, currentBranch, git, gitList, gitText } from '../../host/git.ts';
import { requireTrustedGit } from './programs.ts';
import { abandonRebase, runRebase } from './rebase.ts';

type Sync = { branch: string; remote: string; incoming: number; outgoing: number };

const env = { GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh' };

const refusal = (code: string, cause: string): UserError => new UserError(code, `Not synced: ${cause}`);

async function requireClean(root: string): Promise<void> {
  const status = await gitList(root, ['status', '-z', '--porcelain', '--no-renames', '-unormal']);
  // Notes and settings need never be committed. git itself refuses to overwrite them.
  const dirty = status.filter((entry) => !entry.startsWith('?? .devstation/'));
  if (dirty.length === 0) return;
  const files = dirty.slice(0, 5).map((entry) => entry.slice(3));
  throw refusal('dirty', `there are uncommitted changes (${files.join(', ')}). Commit or stash them first.`);
}

async function remoteOf(root: string, branch: string): Promise<string> {
  const remotes = (await gitText(root, ['remote'])).split('\n');
  const wanted = [
    await askGit(root, ['config', `branch.${branch}.remote`]),
    'origin',
    remotes.length === 1 && remotes[0],
  ];
  const remote = wanted.find((name) => name && remotes.includes(name));
  if (remote) return remote;
  throw refusal('no-remote', `${branch} has no remote. Add one with \`git remote add origin URL\`.`);
}

/** Fetches, and changes nothing else. */
export async function planSync(root: string, signal: AbortSignal): Promise<Sync> {
  if (!existsSync(join(root, '.git'))) throw refusal('no-repository', `${root} is not a git repository.`);
  await requireTrustedGit(root);
  const branch = await currentBranch(root);
  if (!branch) throw refusal('detached', 'HEAD is detached. Switch to the default branch first.');
  if (!(await commitOf(root, 'HEAD'))) throw refusal('no-commits', 'there are no commits yet.');
  await requireClean(root);
  const remote = await remoteOf(root, branch);
  const heads = await gitText(root, ['ls-remote', '--symref', '--', remote, 'HEAD', `refs/heads/${branch}`], {
    env,
    signal,
  });
  const usual = /^(main|master)$/.test(branch) ? branch : 'main';
  const main = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(heads)?.[1] ?? usual;
  if (branch !== main) throw refusal('not-default', `you are on ${branch}, and the default branch is ${main}.`);

  const tracking = `refs/remotes/${remote}/${branch}`;
  if (heads) await git(root, ['fetch', '-q', '--', remote, `+refs/heads/${branch}:${tracking}`], { env, signal });
  const tip = heads ? await commitOf(root, tracking) : undefined;
  const count = async (range: string): Promise<number> => Number(await gitText(root, ['rev-list', '--count', range]));
  const outgoing = await count(tip ? `${tip}..HEAD` : 'HEAD');
  return { branch, remote, incoming: tip ? await count(`HEAD..${tip}`) : 0, outgoing };
}

export async function carryOutSync(root: string, sync: Sync, signal: AbortSignal): Promise<void> {
  const { branch, remote, incoming, outgoing } = sync;
  if ((await currentBranch(root)) !== branch) throw refusal('changed', 'the branch changed in the meantime.');
  await requireClean(root);
  // As in `git pull --rebase`, commits that the remote has dropped are not brought back.
  const onto = ['--rebase-merges', '--fork-point', `refs/remotes/${remote}/${branch}`];
  const conflicts = incoming > 0 ? await runRebase(root, onto) : [];
  if (conflicts.length > 0) {
    await abandonRebase(root);
    const advice = 'Nothing was changed. Run `git pull --rebase` and resolve them.';
    throw refusal('conflict', `your commits conflict with ${remote}/${branch} in ${conflicts.join(', ')}. ${advice}`);
  }
  if (outgoing === 0) return;
  // The pre-push hook is the user's own guard, and it is how Git LFS uploads.
  await git(root, ['push', '-q', '--', remote, `HEAD:refs/heads/${branch}`], { env, signal, hooks: true }).catch(
    (error) => {
      throw new UserError('push-rejected', `Your commits are still here, but ${error.message}`);
    },
  );
}
