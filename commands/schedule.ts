import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { isQuiet } from '../src/schedule/quiet.ts';

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const [action, home] = context.args;
  if (action !== 'tick' || context.session) return (await import('../src/schedule/actions.ts')).perform(context);
  // An argument, since not every scheduler can set a variable.
  if (home) process.env.DEVSTATION_HOME = home;
  if (isQuiet(Date.now())) return undefined;
  const due = await (await import('../src/schedule/tick.ts')).tick();
  return { data: { due }, text: () => due.join('\n') };
}
