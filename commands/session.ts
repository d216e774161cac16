import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { startSession } from '../src/repl/session.ts';

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  if (context.flags.detach) return (await import('../src/control/detach.ts')).detach(context, 'run');
  const text = context.args.join(' ').trim();
  if (context.flags.tries) return (await import('../src/cli/tries.ts')).runTries(context, { input: { text } });
  await startSession(context, { input: text ? { text } : undefined });
}
