import { version } from '../package.json';
import type { CommandResult } from '../src/command/command.ts';

export async function run(): Promise<CommandResult> {
  return { data: { version }, text: () => version };
}
