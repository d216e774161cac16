import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withConversation } from '../src/command/conversation.ts';
import { carryOut } from '../src/command/reversal.ts';
import { openWorkspace } from '../src/command/worktree.ts';
import { prepareRedo } from '../src/workspace/checkpoints/reversal.ts';

export function run(context: CommandContext): Promise<CommandResult> {
  return withConversation(context, context.flags.id as string | undefined, async (writer) =>
    carryOut(context, writer, prepareRedo(await openWorkspace(context, writer), writer.conversation.id)),
  );
}
