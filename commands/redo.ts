import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withConversation } from '../src/command/conversation.ts';
import { carryOut } from '../src/command/reversal.ts';
import { prepareRedo } from '../src/workspace/checkpoints/reversal.ts';

export function run(context: CommandContext): Promise<CommandResult> {
  return withConversation(context, context.flags.id as string | undefined, (writer) =>
    carryOut(context, writer, prepareRedo(context.workspace, writer.conversation.id)),
  );
}
