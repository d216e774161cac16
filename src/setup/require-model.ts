import type { CommandContext } from '../command/command.ts';
import { readLogins } from '../host/credentials.ts';
import { resolveAddress } from '../providers/address.ts';

/** Ahead of work that has no prompt to fall back to. Offers the first run where it can, and else throws `auth`. */
export async function requireModel(context: CommandContext): Promise<void> {
  if (context.flags.agent) return;
  try {
    resolveAddress(await context.settings(), await readLogins());
  } catch (error) {
    await (await import('./first-run.ts')).firstRun(error, context);
  }
}
