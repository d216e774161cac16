import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withConversation } from '../src/command/conversation.ts';
import { carryOut } from '../src/command/reversal.ts';
import { openWorkspace } from '../src/command/worktree.ts';
import { UserError } from '../src/host/errors.ts';
import { REWINDABLE_TURNS } from '../src/journal/fold-history.ts';
import { prepareUndo } from '../src/workspace/checkpoints/reversal.ts';

export function run(context: CommandContext): Promise<CommandResult> {
  const { args, flags } = context;
  return withConversation(context, flags.id as string | undefined, async (writer) => {
    const { id, turn, marks } = writer.conversation;
    const workspace = await openWorkspace(context, writer);
    const undo = await prepareUndo(workspace, id, args[0], flags.rewind ? turn?.number : undefined);
    if (flags.rewind && !undo.resumes && !marks.has(Math.min(...undo.turns))) {
      throw new UserError(
        'too-old',
        `A conversation can be rewound by ${REWINDABLE_TURNS} turns at most. Leave out --rewind.`,
      );
    }
    return carryOut(context, writer, undo);
  });
}
