import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentOptions } from '../agent/agent.ts';
import { UserError } from '../host/errors.ts';
import type { Mode } from '../journal/events.ts';
import type { CommandContext, Flags } from './command.ts';
import { OPEN_PR, RUN_FLAGS } from './flags.ts';

export function modeFromFlags({ plan, yes }: Flags): Mode | undefined {
  if (plan && yes) throw new UserError('usage', '--plan changes nothing and -y approves changes. Choose one of them.');
  if (plan) return 'plan';
  return yes ? 'auto' : undefined;
}

/** A turn in the session runs on the session's terms. Ignoring `--plan` or `--budget` there would be worse than refusing. */
export function refuseStartFlags({ session, flags }: CommandContext): void {
  const given = session && [...RUN_FLAGS, OPEN_PR].find(({ name }) => flags[name]);
  if (!given) return;
  throw new UserError(
    'usage',
    `--${given.name} has no effect inside the session. Use /plan, /approve, /model or /effort here, or give the flag in a shell.`,
  );
}

export async function agentOptions(
  context: CommandContext,
): Promise<
  Pick<AgentOptions, 'workspace' | 'settings' | 'mode' | 'model' | 'engine' | 'effortIsFlag' | 'worktree' | 'openPr'>
> {
  const settings = await context.settings();
  const model = context.flags.model ? settings.model : undefined;
  const effortIsFlag = Boolean(context.flags.effort);
  const { workspace, flags } = context;
  const engine = flags.agent ? String(flags.agent) : undefined;
  if (engine && (flags.model || flags.effort)) {
    throw new UserError(
      'usage',
      'Another agent chooses its own model and effort. Leave out --agent, or --model and --effort.',
    );
  }
  // The setting is a preference, so it yields in a folder without git. The flag does not.
  const isWanted =
    !flags['no-worktree'] && (flags.worktree || (settings.worktree && existsSync(join(workspace.root, '.git'))));
  const git = { worktree: isWanted ? {} : undefined, openPr: Boolean(flags['open-pr']) };
  return { workspace, settings, mode: modeFromFlags(flags), model, engine, effortIsFlag, ...git };
}
