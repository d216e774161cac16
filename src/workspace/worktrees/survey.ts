import type { Workspace } from '../../host/paths.ts';
import { isPresent } from './create.ts';
import { type Owner, worktreeOf, worktreePath } from './place.ts';
import { requireTrustedGit } from './programs.ts';
import { type Size, workOf } from './work.ts';

async function changeOf(workspace: Workspace, owner: Owner): Promise<Size | null> {
  const worktree = worktreeOf(workspace, owner);
  if (!worktree || !(await isPresent(worktree))) return null;
  await requireTrustedGit(worktree.repository);
  return (await workOf(worktree)).size;
}

/** For a listing, where one damaged worktree must not hide the others. */
export async function surveyWorktree(
  workspace: Workspace,
  owner: Required<Owner>,
): Promise<{ branch: string; path: string; change: Size | null }> {
  const change = await changeOf(workspace, owner).catch(() => null);
  return { branch: String(owner.worktree.branch), path: worktreePath(owner.id), change };
}
