import { rmSync } from 'node:fs';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { storedConversationId } from '../src/command/conversation.ts';
import { forgetTerms } from '../src/control/terms.ts';
import { statePath } from '../src/host/paths.ts';
import { conversationFolder, listConversations } from '../src/journal/store.ts';
import { lockConversation } from '../src/journal/writer.ts';
import { inertLine } from '../src/terminal/inert.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, session } = context;
  const id = storedConversationId(context, context.args[0]);
  const { title = '', createdAt = '' } = listConversations(workspace).find((summary) => summary.id === id) ?? {};
  const preview = `This deletes conversation ${id}, “${inertLine(title)}”. Your files stay, but its changes can no longer be undone.`;
  if (!(await confirmAction(context, preview, 'Delete it?')))
    return { data: { id, deleted: false }, text: () => 'Kept.' };
  if (session?.agent.conversation.id === id) await session.open();
  lockConversation(workspace, id);
  rmSync(statePath(workspace, 'checkpoints', id), { recursive: true, force: true });
  rmSync(conversationFolder(workspace, id), { recursive: true });
  forgetTerms({ id, createdAt });
  return { data: { id, deleted: true }, text: () => `Deleted ${id}.` };
}
