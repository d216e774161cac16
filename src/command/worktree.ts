// What commands need to reach a conversation's worktree.
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import { reopenWorktree } from '../workspace/worktrees/create.ts';
import { factsOf, type Worktree, workspaceOf, worktreeOf } from '../workspace/worktrees/place.ts';
import type { CommandContext } from './command.ts';
import type { Writer } from './conversation.ts';

export function requireWorktree(
  { workspace, session }: CommandContext,
  conversation: Readonly<Conversation>,
): Worktree {
  const worktree = worktreeOf(workspace, conversation);
  if (worktree) return worktree;
  throw new UserError(
    'no-worktree',
    `Conversation ${conversation.id} works in your checkout and has no branch of its own. \`${session ? '/new' : 'run'} --worktree\` starts one that has.`,
  );
}

/** Makes the folder again from its branch if it was removed. */
export async function openWorktree(context: CommandContext, { conversation, record }: Writer): Promise<Worktree> {
  const worktree = requireWorktree(context, conversation);
  if (!(await reopenWorktree(worktree))) return worktree;
  record({ type: 'worktree.set', ...factsOf(worktree), prepared: false });
  context.print(`The worktree of ${worktree.id} had been removed. It was made again from what its branch holds.`);
  return { ...worktree, prepared: false };
}

/** For a command that changes the conversation's files. */
export async function openWorkspace(context: CommandContext, writer: Writer): Promise<Workspace> {
  if (writer.conversation.worktree) await openWorktree(context, writer);
  return workspaceOf(context.workspace, writer.conversation);
}
