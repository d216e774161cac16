import { rmSync } from 'node:fs';
import { forgetTerms, inheritTerms } from '../control/terms.ts';
import { UserError } from '../host/errors.ts';
import { git, gitList, gitText } from '../host/git.ts';
import type { Workspace } from '../host/paths.ts';
import { forkConversation } from '../journal/fork.ts';
import { conversationFolder } from '../journal/store.ts';
import { type Journal, openJournal } from '../journal/writer.ts';
import { createWorktree, type Origin, reopenWorktree } from '../workspace/worktrees/create.ts';
import { type Worktree, workspaceOf, worktreeOf } from '../workspace/worktrees/place.ts';
import { requireTrustedGit } from '../workspace/worktrees/programs.ts';
import { requireSettled, treeOfFiles } from '../workspace/worktrees/work.ts';
import { skimConversation } from './conversation.ts';
import { someOf } from './sentences.ts';

async function moveTo(
  workspace: Workspace,
  { conversation, record }: Journal,
  origin: Origin,
  left: string,
): Promise<string> {
  record({ type: 'worktree.set', ...(await createWorktree(workspace, conversation.id, origin)) });
  const { root, cwd } = workspaceOf(workspace, conversation);
  record({ type: 'note', text: `You now work in a copy of the folder: ${cwd}. Leave ${left} alone.` });
  return root;
}

async function copyWorktree(workspace: Workspace, original: Worktree, journal: Journal): Promise<void> {
  const { path, base, start, folder, github } = original;
  await reopenWorktree(original);
  await requireSettled(original);
  const [at, tree] = await Promise.all([gitText(path, ['rev-parse', 'HEAD']), treeOfFiles(path)]);
  const origin = { at, base, start, folder, github: github && { ...github, published: undefined } };
  const root = await moveTo(workspace, journal, origin, path);
  await git(root, ['read-tree', '--reset', '-u', tree]);
  await git(root, ['reset', '-q']);
}

/** A worktree starts from a commit, so it would lack the conversation's changes that are not in one. */
async function leaveCheckout(workspace: Workspace, journal: Journal): Promise<void> {
  const { root } = workspace;
  await requireTrustedGit(root);
  const dirty = await gitList(root, ['status', '-z', '--porcelain', '--no-renames', '-uall']);
  const own = dirty.map((entry) => entry.slice(3)).filter((path) => journal.conversation.changedFiles.has(path));
  if (own.length > 0) {
    throw new UserError(
      'uncommitted',
      `Each try starts from a commit, and this conversation has uncommitted changes (${someOf(own)}). Commit or undo them first.`,
    );
  }
  await moveTo(workspace, journal, {}, root);
}

async function fork(workspace: Workspace, from: string, needsWorktree: boolean): Promise<string> {
  const id = forkConversation(workspace, from);
  const journal = openJournal(workspace, id);
  try {
    inheritTerms(workspace, skimConversation(workspace, from), journal.conversation);
    const original = worktreeOf(workspace, { id: from, worktree: journal.conversation.worktree });
    if (original) await copyWorktree(workspace, original, journal);
    else if (needsWorktree) await leaveCheckout(workspace, journal);
  } catch (error) {
    journal.close();
    forgetTerms(journal.conversation);
    rmSync(conversationFolder(workspace, id), { recursive: true });
    throw error;
  }
  journal.close();
  return id;
}

/** The copy of a worktree conversation gets a worktree of its own, with the same files. Returns its id. */
export const forkWithFiles = (workspace: Workspace, from: string): Promise<string> => fork(workspace, from, false);

/** The same, and the copy of a conversation in the checkout gets one too. */
export const forkIntoWorktree = (workspace: Workspace, from: string): Promise<string> => fork(workspace, from, true);
