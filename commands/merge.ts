import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { storedConversationId } from '../src/command/conversation.ts';
import { merge } from '../src/command/landing.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  return merge(context, storedConversationId(context, context.args[0]));
}
