import { requestTokens } from '../src/agent/size.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { formatTokens } from '../src/terminal/format.ts';
import { inert } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';

export async function run({ session, args, signal, print }: CommandContext): Promise<CommandResult | undefined> {
  if (!session) return undefined;
  const { conversation } = session.agent;
  const before = requestTokens(conversation).total;
  print(style.dim('Summarising…'));
  await session.agent.compact(args[0], signal);
  const after = requestTokens(conversation).total;
  const kept = conversation.messages[0]?.text ?? '';
  const sizes = style.dim(`Context: about ${formatTokens(before)} tokens before, ${formatTokens(after)} now.`);
  return { data: { before, after, kept }, text: () => `${inert(kept)}\n\n${sizes}` };
}
