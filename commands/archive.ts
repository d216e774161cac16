import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { storedConversationId, withConversation } from '../src/command/conversation.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const id = storedConversationId(context, context.args[0]);
  const archived = !context.flags.restore;
  await withConversation(context, id, ({ record }) => record({ type: 'archive.changed', archived }));
  if (archived && context.session?.agent.conversation.id === id) await context.session.open();
  const text = archived ? `Archived ${id}. \`resume ${id}\` still opens it.` : `${id} is listed again.`;
  return { data: { id, archived }, text: () => text };
}
