// Where a conversation's worktree is. A journal can arrive with a clone, so no path is taken from it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { isInside, personalFolder, statePath, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import type { GitHubTarget, WorktreeFacts } from '../../journal/events.ts';

export type Worktree = WorktreeFacts & {
  id: string;
  path: string;
  /** The checkout that it belongs to: the user's own, or the clone that `repo` made. */
  repository: string;
};

export type Owner = { id: string; worktree?: WorktreeFacts };

export const REPOSITORY_NAME = /^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/;

/** A branch named `devstation` rules out every `devstation/…`. */
export const branchNames = (id: string): string[] => [`devstation/${id}`, `devstation-${id}`];

export const worktreePath = (id: string): string => join(realPath('/', personalFolder()), 'worktrees', id);

/** The folder of a GitHub repository's clone, as parts under `.devstation`. */
export const cloneParts = ({ repository }: GitHubTarget): string[] => ['repos', ...repository.toLowerCase().split('/')];

export const repositoryOf = (workspace: Workspace, github?: GitHubTarget): string =>
  github ? statePath(workspace, ...cloneParts(github)) : (workspace.project ?? workspace.root);

export function worktreeOf(workspace: Workspace, { id, worktree }: Owner): Worktree | undefined {
  if (!worktree) return undefined;
  const { branch, start, github } = worktree;
  const isSound =
    branchNames(id).includes(branch) &&
    /^[0-9a-f]{40,64}$/.test(start) &&
    (!github || REPOSITORY_NAME.test(github.repository));
  if (!isSound) throw new UserError('damaged', `The journal of ${id} names a worktree that devstation did not make.`);
  return { ...worktree, id, path: worktreePath(id), repository: repositoryOf(workspace, github) };
}

export const factsOf = ({ id, path, repository, ...facts }: Worktree): WorktreeFacts => facts;

/** Where a conversation works. Its state stays in `workspace`, so that commands typed there find it. */
export function workspaceOf(workspace: Workspace, owner: Owner): Workspace {
  const worktree = worktreeOf(workspace, owner);
  if (!worktree) return workspace;
  const { path: root, folder, github } = worktree;
  const cwd = realPath(root, folder);
  return {
    root,
    cwd: isInside(root, cwd) && existsSync(cwd) ? cwd : root,
    state: workspace.state,
    project: github ? undefined : worktree.repository,
  };
}

export const baseRef = ({ github }: WorktreeFacts, base: string): string =>
  github ? `refs/remotes/origin/${base}` : `refs/heads/${base}`;
