import type { CommandContext } from '../command/command.ts';
import type { Start } from './driver.ts';
import { runFullSession } from './full-session.ts';
import { isFullSession } from './stage.ts';

/** Resolves when the user leaves. */
export async function startSession(context: CommandContext, start: Start): Promise<void> {
  if (!process.stdin.isTTY && !start.id) await (await import('../setup/require-model.ts')).requireModel(context);
  if (isFullSession()) await runFullSession(context, start);
  else await (await import('./plain-session.ts')).runPlainSession(context, start);
}
