import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { perform } from '../src/schedule/actions.ts';
import { tick } from '../src/schedule/tick.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const [action, home] = context.args;
  if (action !== 'tick' || context.session) return perform(context);
  // An argument, since not every scheduler can set a variable.
  if (home) process.env.DEVSTATION_HOME = home;
  const due = await tick();
  return { data: { due }, text: () => due.join('\n') };
}
