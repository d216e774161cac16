// What can complete the word before the caret. Pure: the entries come from `Sources`.
import { briefArguments } from '../command/flags.ts';
import type { Draft } from '../terminal/editor/draft.ts';
import { inOrder } from './match.ts';

export type Entry = {
  label: string;
  summary?: string;
  /** Replaces the word. A space at its end says that the word is complete. */
  insert: string;
  /** Enter completes it and sends the line at once. */
  sends?: boolean;
};

export type SlashEntry = { name: string; aliases?: string[]; args?: string; summary: string };

export type Sources = {
  /** Asked anew for each key, so the list may grow while the session runs. */
  slashEntries(): SlashEntry[];
  nearestName(typed: string): string | undefined;
  /** What the first argument of a command can be. */
  argumentsOf(name: string): Entry[];
  paths(typed: string): Entry[];
};

export type Menu = {
  /** Where the word starts. */
  from: number;
  entries: Entry[];
  /** Undefined while no entry plainly continues the word, so that Enter never acts on a guess. */
  selected?: number;
  /** May fill the screen, to show every entry. */
  tall?: true;
};

function commandMenu(typed: string, sources: Sources): Menu {
  const nearest = sources.nearestName(typed);
  const all = sources.slashEntries();
  const named = (test: (name: string) => boolean): SlashEntry[] =>
    all.filter(({ name, aliases = [] }) => [name, ...aliases].some(test));
  const certain = [
    ...named((name) => name === typed),
    ...all.filter(({ name }) => name.startsWith(typed)),
    ...named((name) => name.startsWith(typed)),
  ];
  const guessed = [...named((name) => name === nearest), ...named((name) => inOrder(typed, name))];
  const entries = [...new Set(certain.length > 0 ? certain : guessed)].map(({ name, aliases, args, summary }) => ({
    label: `/${name} ${briefArguments({ name, args })}`.trimEnd(),
    summary: aliases ? `${summary} (also /${aliases.join(', /')})` : summary,
    insert: `/${name} `,
    sends: !args?.startsWith('<'),
  }));
  return { from: 0, entries, tall: true, selected: typed && certain.length > 0 ? 0 : undefined };
}

function argumentMenu(name: string, typed: string, from: number, sources: Sources): Menu {
  const all = sources.argumentsOf(name);
  const starting = all.filter(({ label }) => label.toLowerCase().startsWith(typed));
  const holding = all.filter(({ label, summary = '' }) => `${label} ${summary}`.toLowerCase().includes(typed));
  return { from, entries: [...new Set([...starting, ...holding])] };
}

function pathMenu(typed: string, from: number, sources: Sources): Menu {
  const entries = sources.paths(typed);
  const continues = entries[0]?.label.toLowerCase().includes(typed.toLowerCase());
  const complete = typed.endsWith('/') || entries.some(({ label }) => label === typed || label === `${typed}/`);
  return { from, entries, selected: continues && !complete ? 0 : undefined };
}

function menuAt({ text, caret }: Draft, sources: Sources): Menu | undefined {
  if (/\S/.test(text[caret] ?? '')) return undefined;
  const before = text.slice(0, caret);
  const [, name, argument] = /^\/([\w:-]*)(?: +([^\s@]*))?$/.exec(text === before ? text.toLowerCase() : '') ?? [];
  if (name !== undefined) {
    if (argument === undefined) return commandMenu(name, sources);
    return argumentMenu(name, argument, caret - argument.length, sources);
  }
  const [mention, quoted, bare] = /(?<=^|\s)@(?:"([^"\n]{0,300})|([^\s"]{0,300}))$/.exec(before) ?? [];
  return mention && !text.startsWith('!') ? pathMenu(quoted ?? bare ?? '', caret - mention.length, sources) : undefined;
}

export function menuFor(draft: Draft, sources: Sources): Menu | undefined {
  const menu = menuAt(draft, sources);
  return menu?.entries.length ? menu : undefined;
}
