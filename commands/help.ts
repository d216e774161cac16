import type { Command, CommandContext, CommandResult, Flag } from '../src/command/command.ts';
import { findCommand, unknownCommand } from '../src/command/find.ts';
import { briefArguments, flagLabel, GLOBAL_FLAGS } from '../src/command/flags.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

const SHELL_INTRO = `${style.bold('devstation')} is a coding assistant for the terminal.

  devstation                        start the session
  devstation run "fix the test" -y  do one task and exit`;

const SESSION_KEYS = [
  ['Shift+Tab', 'Cycle normal, auto mode and plan mode'],
  ['@path  !command', 'Attach a file or image; run a command yourself'],
  ['Ctrl-J  Ctrl-G  Ctrl-R', 'New line; edit in $EDITOR; search history'],
  ['Enter  Tab', 'While it works: steer this turn; queue for after it'],
  ['Esc  Ctrl-D', 'Stop the turn; leave'],
];

const usageOf = ({ name, args }: Command, prefix: string): string =>
  `${style.cyan(prefix + name)} ${style.dim(args ?? '')}`.trim();
const flagRows = (flags: Flag[]): string[][] => flags.map((flag) => [style.cyan(flagLabel(flag)), flag.summary]);

/** One table for all sections, so that their columns line up. */
function sections(parts: [title: string, rows: string[][]][]): string {
  const rows = parts.flatMap(([title, body]) => [
    [''],
    [style.bold(title)],
    ...body.map(([first, ...rest]) => [`  ${first}`, ...rest]),
  ]);
  return table(rows, { wrap: true }).trimStart();
}

function overview(commands: Command[], inSession: boolean): string {
  const groups = [...new Set(commands.map(({ group }) => group))].map((group): [string, string[][]] => [
    group,
    commands
      .filter((each) => each.group === group)
      .map((each) => [usageOf({ ...each, args: briefArguments(each) }, inSession ? '/' : ''), each.summary]),
  ]);
  if (inSession) return sections([...groups, ['Keys', SESSION_KEYS]]);
  const more = style.dim('`devstation help <command>` shows its arguments and flags.');
  return `${SHELL_INTRO}\n\n${sections([...groups, ['Everywhere', flagRows(GLOBAL_FLAGS)]])}\n\n${more}`;
}

function detail(command: Command, inSession: boolean): string {
  const slash = inSession ? command.only !== 'shell' : command.only === 'session';
  const flags = [...(command.flags ?? []), ...(slash ? [] : GLOBAL_FLAGS)];
  const aliases = command.aliases ? ` Also: ${command.aliases.join(', ')}.` : '';
  const head = `${usageOf(command, slash ? '/' : 'devstation ')}\n${command.summary}.${aliases}`;
  return flags.length > 0 ? `${head}\n\n${table(flagRows(flags), { indent: 2, wrap: true })}` : head;
}

export async function run({ args, commands, session }: CommandContext): Promise<CommandResult> {
  const inSession = session !== undefined;
  const name = args[0]?.replace(/^\//, '');
  if (!name) {
    const usable = commands.filter(({ only }) => only !== (inSession ? 'shell' : 'session'));
    return { data: commands, text: () => overview(usable, inSession) };
  }
  const command = findCommand(commands, name);
  if (!command) throw unknownCommand(commands, name);
  return { data: command, text: () => detail(command, inSession) };
}
