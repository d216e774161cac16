import type { CommandContext } from '../src/command/command.ts';
import { startSession } from '../src/repl/session.ts';

export async function run(context: CommandContext): Promise<undefined> {
  const text = context.args.join(' ').trim();
  await startSession(context, { input: text ? { text } : undefined });
}
