import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { toggleMode } from '../src/command/toggle-mode.ts';

export const run = async (context: CommandContext): Promise<CommandResult> => toggleMode(context, 'auto');
