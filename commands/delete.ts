import { existsSync } from 'node:fs';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { readConversation, storedConversationId } from '../src/command/conversation.ts';
import { someOf } from '../src/command/sentences.ts';
import { deleteConversation } from '../src/control/delete.ts';
import { UserError } from '../src/host/errors.ts';
import type { Conversation } from '../src/journal/conversation.ts';
import { conversationFolder } from '../src/journal/store.ts';
import { plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { worktreeOf } from '../src/workspace/worktrees/place.ts';
import { holdingsOf } from '../src/workspace/worktrees/remove.ts';

type Target = Pick<Conversation, 'id' | 'title' | 'createdAt' | 'worktree' | 'changedFiles'>;

const named = (files: string[]): string => inertLine(someOf(files));

/** A journal that cannot be read can still be deleted. Any worktree of it stays. */
function targetOf(context: CommandContext, id: string): Target {
  try {
    return readConversation(context, id);
  } catch {
    return { id, title: '', createdAt: '', changedFiles: new Set() };
  }
}

/** `loss` is the work that exists nowhere else. */
async function consequences({ workspace }: CommandContext, target: Target): Promise<{ effect: string; loss: string }> {
  const worktree = worktreeOf(workspace, target);
  if (!worktree) return { effect: 'Your files stay, but its changes can no longer be undone.', loss: '' };
  const { commits, files, ignored } = await holdingsOf(worktree, target.changedFiles);
  const losses = [
    commits && plural(commits, 'unmerged commit'),
    files.length && `uncommitted changes in ${named(files)}`,
  ];
  const extras = ignored.length > 0 ? `, with these ignored files: ${named(ignored)}` : '';
  return {
    effect: `Its branch ${worktree.branch} and its worktree go too${extras}.`,
    loss: losses.filter(Boolean).join(' and '),
  };
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, session, flags } = context;
  const id = storedConversationId(context, context.args[0]);
  const target = targetOf(context, id);
  const { effect, loss } = await consequences(context, target);
  // -y may have been typed without knowing of the loss.
  if (loss && !flags.discard && (flags.yes || !(await context.questions()))) {
    throw new UserError('unmerged', `Kept: ${id} has ${loss}. Merge it first, or pass -y --discard to lose that work.`);
  }
  const warning = loss && `\n${style.red(`You would lose ${loss}.`)}`;
  const preview = `This deletes conversation ${id}, “${inertLine(target.title)}”. ${effect}${warning}`;
  if (!(await confirmAction(context, preview, loss ? 'Delete it and lose that work?' : 'Delete it?'))) {
    return { data: { id, deleted: false }, text: () => 'Kept.' };
  }
  if (!flags.yes && (await consequences(context, target)).loss !== loss) {
    throw new UserError('changed', 'The worktree changed while the question was open. It was kept; run delete again.');
  }
  if (session?.agent.conversation.id === id) await session.open();
  // Leaving an unused worktree conversation has removed it already.
  if (existsSync(conversationFolder(workspace, id))) await deleteConversation(workspace, target);
  return { data: { id, deleted: true }, text: () => `Deleted ${id}.` };
}
