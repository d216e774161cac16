import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { style } from '../src/terminal/style.ts';

export async function run({ session, flags }: CommandContext): Promise<CommandResult> {
  await session?.open(undefined, flags);
  return {
    data: { id: session?.agent.conversation.id },
    text: () => style.dim('New conversation. /resume goes back.'),
  };
}
