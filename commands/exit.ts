import type { CommandContext } from '../src/command/command.ts';

export async function run({ session }: CommandContext): Promise<undefined> {
  session?.exit();
}
