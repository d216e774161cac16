import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { completionScript } from '../src/command/completion-scripts.ts';
import { UserError } from '../src/host/errors.ts';

export async function run({ args: [shell = ''], commands }: CommandContext): Promise<CommandResult> {
  const script = completionScript(shell.toLowerCase(), commands);
  if (!script) throw new UserError('usage', `There is no completion for "${shell}". Choose bash, zsh or fish.`);
  return { data: { shell, script }, text: () => script };
}
