import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { style } from '../src/terminal/style.ts';

export async function run({ session }: CommandContext): Promise<CommandResult> {
  await session?.open();
  return {
    data: { id: session?.agent.conversation.id },
    text: () => style.dim('New conversation. /resume goes back.'),
  };
}
