export type Options = {
  operands: string[];
  /** How many operands came before `--`, if there is one. */
  beforeDashes?: number;
  /** Takes a list such as `-f --force`. Errs towards yes, so it suits options that make a command riskier. */
  has(names: string): boolean;
  /** Errs towards no, so it suits options that make a command safer. */
  surelyHas(names: string): boolean;
  values(names: string): string[];
  /** In `--label -e x`, either `-e` is the label or `x` is a pattern. Only the program knows. */
  isAmbiguous: boolean;
};

/** `doubtful`: it follows a long option that we do not know, and may be that option's value. */
type Found = { name: string; value?: string; doubtful: boolean };

/** GNU programs and git take any unambiguous start of a long option, so `--har` is `--hard`. */
function isOneOf(option: string, names: string): boolean {
  return names.split(' ').some((name) => name === option || (option.startsWith('--') && name.startsWith(option)));
}

/** The options in one word: `--name=value`, or letters up to the first that takes a value. */
function splitOption(word: string, takesValue: string[]): { name: string; value?: string }[] {
  if (word.startsWith('--')) {
    const [name = '', value] = word.split(/=(.*)/s);
    return [{ name, value }];
  }
  const names = word
    .slice(1)
    .split('')
    .map((letter) => `-${letter}`);
  const valuedAt = names.findIndex((name) => takesValue.includes(name));
  return names
    .slice(0, valuedAt < 0 ? undefined : valuedAt + 1)
    .map((name, at) => ({ name, value: (at === valuedAt && word.slice(at + 2)) || undefined }));
}

/** Reads arguments as getopt does. `valued` lists the options that take a value; `inOrder` stops at the first operand. */
export function readOptions(args: string[], valued = '', inOrder = false): Options {
  const takesValue = valued.split(' ');
  const found: Found[] = [];
  let operands: string[] = [];
  let beforeDashes: number | undefined;
  let isAmbiguous = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    const doubtful = /^--[^=]+$/.test(args[index - 1] ?? '');
    if (arg === '--' || (inOrder && !arg.startsWith('-'))) {
      const rest = args.slice(arg === '--' ? index + 1 : index);
      if (arg === '--') beforeDashes = operands.length;
      isAmbiguous ||= arg === '--' && doubtful && rest.some((word) => word.startsWith('-'));
      operands = operands.concat(rest);
      break;
    }
    if (arg === '-' || !arg.startsWith('-')) {
      operands.push(arg);
      continue;
    }
    for (const { name, value } of splitOption(arg, takesValue)) {
      const takesNext = value === undefined && takesValue.includes(name);
      isAmbiguous ||= takesNext && doubtful;
      found.push({ name, value: takesNext ? args[++index] : value, doubtful });
    }
  }
  return {
    operands,
    beforeDashes,
    isAmbiguous,
    has: (names) => found.some(({ name }) => isOneOf(name, names)),
    surelyHas: (names) => found.some(({ name, doubtful }) => !doubtful && names.split(' ').includes(name)),
    values: (names) => found.flatMap(({ name, value }) => (value !== undefined && isOneOf(name, names) ? [value] : [])),
  };
}

/**
 * How many arguments it takes to reach a subcommand such as `pr merge`, or undefined when the arguments name another.
 * It needs no knowledge of the program: a word after an option may be that option's value, and is passed over.
 */
export function subcommandEnd(args: string[], wanted: ((arg: string) => boolean)[]): number | undefined {
  const isOption = (arg = ''): boolean => /^[-+]/.test(arg);
  if (wanted.length === 0) return 0;
  let matched = 0;
  for (const [index, arg] of args.entries()) {
    if (isOption(arg)) continue;
    if (wanted[matched]?.(arg)) matched++;
    else if (!isOption(args[index - 1])) return undefined;
    if (matched === wanted.length) return index + 1;
  }
  return undefined;
}
