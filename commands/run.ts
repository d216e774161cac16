import { runHeadless } from '../src/cli/headless.ts';
import { readPipedInput } from '../src/cli/piped-input.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { UserError } from '../src/host/errors.ts';
import type { UserInput } from '../src/journal/events.ts';

async function start(context: CommandContext, input: UserInput, late?: Promise<string>): Promise<CommandResult> {
  if (!context.flags.tries) return runHeadless(context, { input, late });
  return (await import('../src/cli/tries.ts')).runTries(context, { input, late });
}

export async function run(context: CommandContext): Promise<CommandResult> {
  if (context.flags.detach) return (await import('../src/control/detach.ts')).detach(context, 'run');
  const goal = context.args
    .filter((word) => word !== '-')
    .join(' ')
    .trim();
  const piped = await readPipedInput(!goal || context.args.includes('-'), context.signal);
  if ('late' in piped) return start(context, { text: goal }, piped.late);
  if (!goal && !piped.text)
    throw new UserError('usage', 'Say what to do, as in: devstation run "fix the failing test"');
  return start(context, goal ? { text: goal, attached: piped.text || undefined } : { text: piped.text });
}
