// A merge is worked out among git's objects. The user's checkout sees only a fast-forward, which git refuses
// whole where it would touch a file that has uncommitted changes.
import { UserError } from '../../host/errors.ts';
import { askGit, commitOf, GitFailure, git, gitText, isAncestor } from '../../host/git.ts';
import type { Worktree } from './place.ts';
import { updateSubmodules } from './submodules.ts';
import { type Base, makeCommit, requireSettled, treeOfCommit, type Work, workOf } from './work.ts';

/** `tree` is what the base will hold. */
type Landing = { work: Work; base: Base; tree: string };

async function mergedTree({ id, path }: Worktree, work: Work, base: Base): Promise<string> {
  if (work.from === base.tip) return work.tree;
  const rebaseFirst = (cause: string): UserError =>
    new UserError('conflict', `${cause} Nothing was changed. Run \`devstation rebase ${id}\` first.`);
  if (!(await isAncestor(path, work.from, base.tip))) {
    throw rebaseFirst(`${base.name} does not hold the commit that ${id} started from.`);
  }
  const commit = await makeCommit(path, { tree: work.tree, parents: [work.head], message: id, passing: true });
  return gitText(path, ['merge-tree', '--write-tree', '--name-only', '--no-messages', base.tip, commit]).catch(
    (error) => {
      if (!(error instanceof GitFailure)) throw error;
      // Before 2.38, git has no such command and names no files.
      const files = error.output.trim().split('\n').slice(1).join(', ');
      throw rebaseFirst(files ? `The change conflicts with ${base.name} in ${files}.` : `${base.name} has moved on.`);
    },
  );
}

/** Undefined when the base has all of it already. */
export async function planLanding(worktree: Worktree, base: Base): Promise<Landing | undefined> {
  await requireSettled(worktree);
  const work = await workOf({ ...worktree, base: base.name });
  const tree = await mergedTree(worktree, work, base);
  return tree === (await treeOfCommit(worktree.path, base.tip)) ? undefined : { work, base, tree };
}

async function advance(repository: string, { name, tip }: Base, commit: string): Promise<void> {
  const ref = `refs/heads/${name}`;
  if ((await commitOf(repository, ref)) !== tip) {
    throw new UserError('changed', `${name} moved in the meantime. Nothing was changed; run merge again.`);
  }
  const checkout = await gitText(repository, ['for-each-ref', '--format=%(worktreepath)', ref]);
  if (!checkout) return void (await git(repository, ['branch', '-f', '--', name, commit]));
  const options = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-squash', '--no-verify-signatures'];
  await git(checkout, ['merge', '-q', ...options, commit]).catch((error) => {
    const files = error instanceof GitFailure && error.complaint.match(/(?<=^\t).+/gm);
    if (!files) throw error;
    throw new UserError(
      'dirty',
      `The merge would overwrite your uncommitted work in ${files.join(', ')}. Nothing was changed. Commit or move it, then merge again.`,
    );
  });
}

/** One commit on the base, or a merge commit where the branch has commits of its own. Returns it. */
export async function land(worktree: Worktree, { work, base, tree }: Landing, message: string): Promise<string> {
  const { path, repository } = worktree;
  const now = await workOf({ ...worktree, base: base.name });
  if (now.tree !== work.tree || now.head !== work.head) {
    throw new UserError('changed', 'The worktree changed in the meantime. Nothing was changed; run merge again.');
  }
  const parents = work.head === work.from ? [base.tip] : [base.tip, work.head];
  const commit = await makeCommit(path, { tree, parents, message });
  await advance(repository, base, commit);
  // The conversation goes on from what has landed. Should a file be in the way, the worktree keeps what it has.
  await git(path, ['read-tree', '--reset', work.tree]);
  await askGit(path, ['update-index', '-q', '--refresh']);
  const hasFollowed = (await askGit(path, ['read-tree', '-m', '-u', work.tree, commit])) !== undefined;
  if (hasFollowed) await git(path, ['update-ref', 'HEAD', commit, work.head]);
  await updateSubmodules(worktree);
  return commit;
}
