import type { AgentOptions } from '../agent/agent.ts';
import { UserError } from '../host/errors.ts';
import type { Mode } from '../journal/events.ts';
import type { CommandContext, Flags } from './command.ts';

export function modeFromFlags({ plan, yes }: Flags): Mode | undefined {
  if (plan && yes) throw new UserError('usage', '--plan changes nothing and -y approves changes. Choose one of them.');
  if (plan) return 'plan';
  return yes ? 'auto' : undefined;
}

export async function agentOptions(
  context: CommandContext,
): Promise<Pick<AgentOptions, 'workspace' | 'settings' | 'mode' | 'model' | 'effortIsFlag'>> {
  const settings = await context.settings();
  const model = context.flags.model ? settings.model : undefined;
  const effortIsFlag = Boolean(context.flags.effort);
  return { workspace: context.workspace, settings, mode: modeFromFlags(context.flags), model, effortIsFlag };
}
