// Fills a skill's text in. It is read once, so nothing that an argument or a command's output holds acts as syntax.
import { inSingleQuotes } from '../../host/shell-quote.ts';
import { splitAtFences } from '../knowledge/fences.ts';
import type { Definition } from './skill.ts';

type Part = { text: string } | { command: string };

/** `task` is all that the user typed after the name. `variables` are named without `CLAUDE_`, such as `SKILL_DIR`. */
type Values = { task: string; variables: Record<string, string> };

/** Names hold only letters, digits, - and _. The longest comes first, since it may start with another. */
function placeholders(argumentNames: string[]): RegExp {
  const names = ['ARGUMENTS', ...argumentNames].sort((a, b) => b.length - a.length).join('|');
  return new RegExp(
    String.raw`(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|\{(?:CLAUDE|DEVSTATION)_(\w+)\}|(${names})(?!\w))`,
    'g',
  );
}

const INLINE_COMMAND = /(?<=^|\s)!`([^`\n]+)`/;

/** Split as a shell would, except that a lone quote, as in `don't`, is a letter. */
const wordsOf = (task: string): string[] =>
  [...task.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(([word, double, single]) => double ?? single ?? word);

/** The quote that is still open at the end of this piece of a command, if any. */
const openQuote = (text: string): string =>
  /["']/.exec(text.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["'].*)/gs, '$1'))?.[0] ?? '';

/** A value as it must be written in a command, to stay text. */
function quoted(open: string, whole: string, words: string[]): string {
  if (open === '"') return whole.replace(/["$`\\]/g, '\\$&');
  if (open === "'") return inSingleQuotes(whole);
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${inSingleQuotes(word)}'`)).join(' ');
}

function partsOf(body: string): Part[] {
  return splitAtFences(body).flatMap(({ text, fence }): Part[] => {
    if (fence?.tag === '!') return [{ command: fence.code.trim() }, { text: '\n' }];
    return text.split(INLINE_COMMAND).map((piece, at) => (at % 2 ? { command: piece } : { text: piece }));
  });
}

export function withVariables(text: string, variables: Values['variables']): string {
  return text.replace(/\$\{(?:CLAUDE|DEVSTATION)_([A-Z_]+)\}/g, (whole, name: string) => variables[name] ?? whole);
}

/** A numbered argument that was not given stays as it is: `$1` is also SQL, awk and a price. */
export function expandSkill({ body, argumentNames }: Definition, { task, variables }: Values): Part[] {
  const words = wordsOf(task);
  const pattern = placeholders(argumentNames);
  let usedTask = false;

  function argument(index: string | undefined, name: string | undefined): string | undefined {
    if (name === 'ARGUMENTS') return task;
    if (index) return words[Number(index)];
    return words[argumentNames.indexOf(name ?? '')] ?? '';
  }

  function fill(text: string, isCommand: boolean): string {
    let [open, scanned] = ['', 0];
    return text.replace(pattern, (whole, escaped, indexed, numbered, variable, name, at) => {
      const value = variable ? new Map(Object.entries(variables)).get(variable) : argument(indexed ?? numbered, name);
      if (value === undefined) return whole;
      if (escaped) return isCommand ? whole : whole.slice(1);
      usedTask ||= !variable;
      if (!isCommand) return value;
      [open, scanned] = [openQuote(open + text.slice(scanned, at)), at];
      return quoted(open, value, name === 'ARGUMENTS' ? words : [value]);
    });
  }

  const parts = partsOf(body).map((part) =>
    'command' in part ? { command: fill(part.command, true) } : { text: fill(part.text, false) },
  );
  return task && !usedTask ? [...parts, { text: `\n\nARGUMENTS: ${task}` }] : parts;
}
