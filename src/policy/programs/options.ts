export type Options = {
  operands: string[];
  /** How many operands came before `--`, if there is one. */
  beforeDashes?: number;
  /** Takes a list such as `-f --force`. */
  has(names: string): boolean;
  values(names: string): string[];
};

/** GNU programs and git take any unambiguous start of a long option, so `--har` is `--hard`. */
function isOneOf(option: string, names: string): boolean {
  return names.split(' ').some((name) => name === option || (option.startsWith('--') && name.startsWith(option)));
}

/** Reads arguments as getopt does. `valued` lists the options that take a value; `inOrder` stops at the first operand. */
export function readOptions(args: string[], valued = '', inOrder = false): Options {
  const takesValue = valued.split(' ');
  const found: { name: string; value?: string }[] = [];
  let operands: string[] = [];
  let beforeDashes: number | undefined;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    if (arg === '--' || (inOrder && !arg.startsWith('-'))) {
      if (arg === '--') beforeDashes = operands.length;
      operands = operands.concat(args.slice(arg === '--' ? index + 1 : index));
      break;
    }
    if (arg === '-' || !arg.startsWith('-')) operands.push(arg);
    else if (arg.startsWith('--')) {
      const [name = '', value] = arg.split(/=(.*)/s);
      found.push({ name, value: value ?? (takesValue.includes(name) ? args[++index] : undefined) });
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        const isValued = takesValue.includes(name);
        found.push({ name, value: isValued ? arg.slice(at + 1) || args[++index] : undefined });
        if (isValued) break;
      }
    }
  }
  return {
    operands,
    beforeDashes,
    has: (names) => found.some(({ name }) => isOneOf(name, names)),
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
