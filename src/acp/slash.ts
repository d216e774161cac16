// The session's commands that make sense in an editor, and the skills.
import type { AvailableCommand } from '@agentclientprotocol/sdk';
import type { Command, CommandContext } from '../command/command.ts';
import { findCommand } from '../command/find.ts';
import { parseLine } from '../command/parse.ts';
import { intentOf } from '../repl/line.ts';
import { skillEntries } from '../repl/skills.ts';

/** The editor has its own ways to start, list and leave conversations. */
const OFFERED = [
  'compact',
  'diff',
  'undo',
  'redo',
  'checkpoints',
  'model',
  'effort',
  'usage',
  'memory',
  'rename',
  'tools',
];

const offered = ({ commands }: CommandContext): Command[] => commands.filter(({ name }) => OFFERED.includes(name));

export async function availableCommands(context: CommandContext): Promise<AvailableCommand[]> {
  const skills = (await skillEntries(context.workspace)).filter(({ name }) => !OFFERED.includes(name));
  return [...offered(context), ...skills].map(({ name, summary, args }) => ({
    name,
    description: summary,
    input: args ? { hint: args } : undefined,
  }));
}

/** False when the text is no command of ours. The agent itself runs a skill. */
export async function runSlashCommand(text: string, context: CommandContext): Promise<boolean> {
  const intent = intentOf({ text, typed: text });
  if (intent.kind !== 'command') return false;
  const command = findCommand(offered(context), intent.name);
  if (!command) return false;
  const result = await (await command.load()).run({ ...context, ...parseLine(command, intent.rest) });
  context.print(result?.text() ?? '');
  return true;
}
