import { UserError } from '../host/errors.ts';
import type { Command } from './command.ts';

const namesOf = ({ name, aliases = [] }: Command): string[] => [name, ...aliases];

export function findCommand(commands: Command[], name: string): Command | undefined {
  return commands.find((command) => namesOf(command).includes(name.toLowerCase()));
}

/** Slips between two words: a letter added, dropped or changed, or two swapped. */
function typoDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const changed = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : changed;
      row.push(Math.min(changed, swapped, at(i - 1, j) + 1, at(i, j - 1) + 1));
    }
  }
  return at(a.length, b.length);
}

/** The name that the user most likely meant, if any is close. */
export function nearestName(names: string[], typed: string): string | undefined {
  const word = typed.toLowerCase().slice(0, 64);
  const scored = names.map((name) => ({ name, slips: name.startsWith(word) ? 0.5 : typoDistance(word, name) }));
  return scored.filter(({ slips }) => slips <= (word.length > 4 ? 2 : 1)).sort((a, b) => a.slips - b.slips)[0]?.name;
}

export function nearestCommand(commands: Command[], name: string): Command | undefined {
  const nearest = nearestName(commands.flatMap(namesOf), name);
  return nearest ? findCommand(commands, nearest) : undefined;
}

export function unknownCommand(commands: Command[], name: string): UserError {
  const nearest = nearestCommand(commands, name);
  const hint = nearest ? `Did you mean \`${nearest.name}\`?` : 'See `help` for the list.';
  return new UserError('usage', `There is no command "${name}". ${hint}`);
}
