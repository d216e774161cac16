import { parseArgs } from 'node:util';
import { UserError } from '../host/errors.ts';
import type { Command, Flag, Flags } from './command.ts';
import { nearestName } from './find.ts';
import { GLOBAL_FLAGS, RUN_FLAGS } from './flags.ts';

export type Parsed = { args: string[]; flags: Flags };

export function tokenize(words: string[], flags: Flag[]): NonNullable<ReturnType<typeof parseArgs>['tokens']> {
  const options = flags.map(({ name, short, value }) => [
    name,
    { type: value ? 'string' : 'boolean', ...(short && { short }) },
  ]);
  return parseArgs({ args: words, options: Object.fromEntries(options), strict: false, tokens: true }).tokens;
}

const slotsOf = (command: Command): string[] => command.args?.split(' ') ?? [];

function usageError(command: Command, problem: string): UserError {
  return new UserError(
    'usage',
    `${problem} Usage: ${[command.name, ...slotsOf(command)].join(' ')}. See \`help ${command.name}\`.`,
  );
}

function checkArguments(command: Command, args: string[]): void {
  const slots = slotsOf(command);
  const missing = slots.filter((slot) => slot.startsWith('<'))[args.length];
  if (missing) throw usageError(command, `${missing.replace('…', '')} is missing.`);
  if (args.length > slots.length && !command.args?.includes('…')) {
    const hint = slots.length > 1 ? ' Put text that has spaces in quotes.' : '';
    throw usageError(command, `"${args[slots.length]}" is one argument too many.${hint}`);
  }
}

function unknownFlag(known: Flag[], { name, rawName }: { name: string; rawName: string }): string {
  if (RUN_FLAGS.some((flag) => flag.name === name)) return `${rawName} goes with \`run\`, but not with this command.`;
  const names = known.map((flag) => flag.name);
  const nearest = name.length > 1 && nearestName(names, name);
  return `There is no flag ${rawName}. ${nearest ? `Did you mean --${nearest}?` : 'Put -- before text that starts with a dash.'}`;
}

export function parseWords(command: Command, words: string[]): Parsed {
  const known = [...(command.flags ?? []), ...GLOBAL_FLAGS];
  const { args, flags }: Parsed = { args: [], flags: {} };
  for (const token of tokenize(words, known)) {
    if (token.kind === 'option-terminator') continue;
    if (token.kind === 'positional') {
      args.push(...(command.verbatim ? words.slice(token.index) : [token.value]));
      if (command.verbatim) break;
      continue;
    }
    const flag = known.find(({ name }) => name === token.name);
    if (!flag) throw usageError(command, unknownFlag(known, token));
    if (flag.value && (!token.value || (!token.inlineValue && /^--?[a-z]/i.test(token.value)))) {
      throw usageError(command, `${token.rawName} needs a value: <${flag.value}>.`);
    }
    if (!flag.value && token.inlineValue) throw usageError(command, `${token.rawName} takes no value.`);
    const earlier = flag.repeats && flags[flag.name];
    flags[flag.name] = earlier ? `${earlier}${flag.separator ?? ','}${token.value}` : (token.value ?? true);
  }
  if (!flags.help) checkArguments(command, args);
  return { args, flags };
}

/** The text for a `…` argument stays one word, exactly as typed. */
function wordsOf(command: Command, line: string): string[] {
  const matches = [...line.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)];
  const words = matches.map(([word, double, single]) => double ?? single ?? word);
  const restSlot = slotsOf(command).findIndex((slot) => slot.includes('…'));
  const rest = tokenize(words, command.flags ?? []).filter(({ kind }) => kind === 'positional')[restSlot];
  if (!rest || rest.index === words.length - 1) return words;
  return [...words.slice(0, rest.index), line.slice(matches[rest.index]?.index).trim()];
}

/** What follows `/name` in the session. */
export function parseLine(command: Command, line: string): Parsed {
  const parsed = parseWords(command, wordsOf(command, line));
  if (!parsed.flags.directory) return parsed;
  throw new UserError(
    'usage',
    `A session stays in its folder. For another, use \`devstation ${command.name} -C\` in a shell.`,
  );
}
