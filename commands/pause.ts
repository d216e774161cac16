import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { skimConversation, storedConversationId } from '../src/command/conversation.ts';
import { deliver } from '../src/control/deliver.ts';
import { notRunning } from '../src/control/message.ts';
import { stateOf } from '../src/journal/store.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, args } = context;
  const id = storedConversationId(context, args[0]);
  if (stateOf(workspace, skimConversation(workspace, id)) === 'paused') {
    return { data: { id, effect: 'none' }, text: () => `${id} is paused already.` };
  }
  return deliver(context, id, { type: 'pause' }, () => Promise.reject(notRunning(id)));
}
