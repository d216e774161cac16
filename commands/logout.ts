import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { readLogins, removeLogins } from '../src/host/credentials.ts';
import { UserError } from '../src/host/errors.ts';
import { forgetDefault } from '../src/providers/default-model.ts';
import { keyVariableOf, variable } from '../src/providers/exported.ts';
import { providerNamed } from '../src/providers/naming.ts';
import { inertLine } from '../src/terminal/inert.ts';

async function askWhich(context: CommandContext, stored: string[]): Promise<string | undefined> {
  if (stored.length === 1) return stored[0];
  const questions = await context.questions();
  if (!questions) throw new UserError('usage', `Say which to log out of: ${stored.join(', ')}.`);
  const choices = stored.map((value) => ({ value, label: value }));
  return questions.choose('Log out of which provider?', choices, { signal: context.signal });
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const stored = [...new Set((await readLogins()).map(({ provider }) => provider))];
  if (!context.args[0] && stored.length === 0) return { data: { removed: false }, text: () => 'No login is stored.' };
  const typed = context.args[0] ?? (await askWhich(context, stored));
  if (!typed) return undefined;
  const provider = providerNamed(typed);
  const removed = stored.includes(provider);
  const name = keyVariableOf(provider);
  const exported = variable(name) ? name : undefined;
  if (removed) await removeLogins(provider);
  if (removed && !exported) await forgetDefault(provider);

  const isInUse = removed && context.session?.agent.conversation.model?.provider === provider;
  const sentences = [
    removed ? `Logged out of ${provider}.` : `No login is stored for ${provider}.`,
    exported && `${exported} is still exported, and still works.`,
    isInUse && 'This conversation keeps its model until you leave it or use /model.',
  ];
  const data = { provider, removed, exported: exported ?? null };
  return { data, text: () => inertLine(sentences.filter(Boolean).join(' ')) };
}
