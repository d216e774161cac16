import { UserError } from '../host/errors.ts';
import type { Mode } from '../journal/events.ts';
import type { CommandContext, CommandResult, Session } from './command.ts';

const NEWS: Record<Mode, string> = {
  normal: 'Edits run; the network, installs and git writes ask first.',
  auto: 'Only critical actions ask first.',
  plan: 'The model looks and plans, and changes nothing.',
};

/** `on`, `off`, or with no argument the other of the two. Turning one mode off leaves the other as it is. */
export function toggleMode({ args, session }: CommandContext, mode: 'plan' | 'auto'): CommandResult {
  const { agent } = session as Session;
  const isOn = agent.conversation.mode === mode;
  const wanted = args[0]?.toLowerCase() ?? (isOn ? 'off' : 'on');
  if (wanted !== 'on' && wanted !== 'off') throw new UserError('usage', `Say on or off, not "${args[0]}".`);
  if (isOn !== (wanted === 'on')) agent.setMode(isOn ? 'normal' : mode);
  const now = agent.conversation.mode;
  return { data: { mode: now }, text: () => NEWS[now] };
}
