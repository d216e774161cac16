import type { Finding } from '../finding.ts';

/** `list` sees names only; `search` reads a whole tree; `mention` is an argument of a program we know little about. */
export type Access = 'list' | 'read' | 'search' | 'mention' | 'write' | 'move' | 'delete' | 'delete-tree';
export type Touch = {
  access: Access;
  word: string;
  /** For a search: whether it would print lines of a file with this name. */
  wouldPrint?(name: string): boolean;
};

/** A command or script that a program starts. `folder` is where, from the current one. */
export type Inner = { folder?: string } & (
  | { words: string[]; variables?: string[] }
  | { script: string; args?: string[] }
);

export type Call = {
  /** As `programName` gives it. */
  program: string;
  args: string[];
  /** What arrives on standard input, where that is known. */
  input?: string;
  root: string;
  /** Whether a word names something in the folder where the program runs. */
  exists(word: string): boolean;
};

/** What one program does with its arguments. */
export type Behaviour = Omit<Finding, 'subject'> & {
  /** As in `CommandSubject`. */
  depth?: number;
  pinned?: boolean;
  touches?: Touch[];
  runs?: Inner[];
  /** Leave to run it is leave to run what it starts, as with `npx vitest`. */
  answersForInner?: boolean;
  /** A git command that affects nothing but the repository where it runs. */
  staysInRepository?: boolean;
  /** Folders that it enters first, as with `git -C`. */
  enters?: string[];
  /** Its output, where the arguments tell. */
  prints?: string;
};

export const READS_ONLY: Behaviour = { risk: 'read', reason: 'only reads' };

export const touching = (access: Access, words: string[]): Touch[] => words.map((word) => ({ access, word }));

/** Anything longer is data, such as base64. */
const LONGEST_NAME = 1000;
const EXCLUDES = /^--?(exclude|ignore)/;
const QUOTED_SECRET = /(?<=["'])(?:[\w.~/-]{0,200}\/)?(?:\.env(?:\.\w+)*|id_[a-z0-9]+)(?=["'])/gi;

/** The words that could be file names, also in `--key=file`, `@file` and the strings of inline code. */
export function mentions({ args, input = '' }: Call): Touch[] {
  const names = args
    .filter((arg, index) => !EXCLUDES.test(arg) && !/^--?(exclude|ignore)[\w-]*$/.test(args[index - 1] ?? ''))
    .filter((arg) => !/[\s()]|:\/\//.test(arg))
    .map((arg) => arg.replace(/^[\w-]+=|^-\w(?=[@./])/, '').replace(/^@/, ''))
    .filter((name) => name && !name.startsWith('-') && name.length < LONGEST_NAME);
  const quoted = [...args, input].join(' ').match(QUOTED_SECRET) ?? [];
  return touching('mention', [...new Set([...names, ...quoted])]);
}

/** A program that may do anything its sandbox lets it. */
export function unknownProgram(call: Call): Behaviour {
  const [first = '', second = ''] = call.args;
  const isSubcommand = (word: string): boolean => /^[a-z][\w:-]*$/.test(word);
  const depth = /^(run|exec|-m)$/.test(first) ? isSubcommand(second) && 3 : isSubcommand(first) && 2;
  return {
    risk: 'read',
    reason: `runs ${call.program}`,
    unproven: true,
    depth: depth || undefined,
    touches: mentions(call),
  };
}

/** A table whose keys list several names, as a map from each name. */
export function byName<Entry>(table: Record<string, Entry>): Map<string, Entry> {
  return new Map(Object.entries(table).flatMap(([names, entry]) => names.split(' ').map((name) => [name, entry])));
}
