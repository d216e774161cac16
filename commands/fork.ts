import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { storedConversationId } from '../src/command/conversation.ts';
import { forkWithFiles } from '../src/command/forking.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const from = storedConversationId(context, context.args[0]);
  const id = await forkWithFiles(context.workspace, from);
  await context.session?.open(id);
  const next = context.session
    ? `You are in the copy; /resume ${from} goes back.`
    : `Open it with \`devstation resume ${id}\`.`;
  return { data: { id, forkedFrom: from }, text: () => `Forked ${from} as ${id}. ${next}` };
}
