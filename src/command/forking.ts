import { rmSync } from 'node:fs';
import { inheritTerms } from '../control/terms.ts';
import { git, gitText } from '../host/git.ts';
import type { Workspace } from '../host/paths.ts';
import { readDigest } from '../journal/digest.ts';
import { forkConversation } from '../journal/fork.ts';
import { conversationFolder, journalPath } from '../journal/store.ts';
import { type Journal, openJournal } from '../journal/writer.ts';
import { createWorktree, reopenWorktree } from '../workspace/worktrees/create.ts';
import { type Worktree, workspaceOf, worktreeOf } from '../workspace/worktrees/place.ts';
import { requireSettled, treeOfFiles } from '../workspace/worktrees/work.ts';

async function copyWorktree(
  workspace: Workspace,
  original: Worktree,
  { conversation, record }: Journal,
): Promise<void> {
  const { path, base, start, folder, github } = original;
  await reopenWorktree(original);
  await requireSettled(original);
  const [at, tree] = await Promise.all([gitText(path, ['rev-parse', 'HEAD']), treeOfFiles(path)]);
  const origin = { at, base, start, folder, github: github && { ...github, published: undefined } };
  record({ type: 'worktree.set', ...(await createWorktree(workspace, conversation.id, origin)) });
  const { root, cwd } = workspaceOf(workspace, conversation);
  await git(root, ['read-tree', '--reset', '-u', tree]);
  await git(root, ['reset', '-q']);
  record({ type: 'note', text: `You now work in a copy of the folder: ${cwd}. Leave ${path} alone.` });
}

/** The copy of a worktree conversation gets a worktree of its own, with the same files. Returns its id. */
export async function forkWithFiles(workspace: Workspace, from: string): Promise<string> {
  const id = forkConversation(workspace, from);
  const journal = openJournal(workspace, id);
  try {
    inheritTerms(workspace, readDigest(journalPath(workspace, from), from).conversation, journal.conversation);
    const original = worktreeOf(workspace, { id: from, worktree: journal.conversation.worktree });
    if (original) await copyWorktree(workspace, original, journal);
  } catch (error) {
    journal.close();
    rmSync(conversationFolder(workspace, id), { recursive: true });
    throw error;
  }
  journal.close();
  return id;
}
