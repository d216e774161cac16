import type { CommandContext, CommandResult } from '../command/command.ts';
import type { Message } from '../control/message.ts';

/** Runs the turn that `send` or `answer` asks of a conversation with no writer. The session cannot wait for one. */
export async function continueStored(context: CommandContext, id: string, message: Message): Promise<CommandResult> {
  if (context.flags.detach || context.session) {
    return (await import('../control/detach.ts')).detach(context, message.type);
  }
  const [{ onSameTerms }, { runHeadless }] = await Promise.all([
    import('../control/continue.ts'),
    import('./headless.ts'),
  ]);
  const input = message.type === 'send' ? { text: message.text } : undefined;
  return runHeadless(onSameTerms(context, id), { id, input, message });
}
