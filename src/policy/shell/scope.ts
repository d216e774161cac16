import type { SyntaxNode, WordPart } from 'unbash';
import { DEEPEST, TooComplex } from '../limits.ts';
import { UNKNOWN } from '../marks.ts';
import type { Values } from './words.ts';

/** What the shell may know at some point. Branches are not told apart: a variable has every value it was ever given. */
export type Scope = {
  variables: Map<string, string[]>;
  functions: Map<string, SyntaxNode>;
  /** What arrives on standard input, where that is known. */
  input?: string;
  /** How deeply nested this is. */
  depth: number;
};

const MOST_VALUES = 64;

export function deeperThan(scope: Scope): Scope {
  if (scope.depth >= DEEPEST) throw new TooComplex();
  return { ...scope, depth: scope.depth + 1 };
}

export function subshell(scope: Scope): Scope {
  return { ...scope, variables: new Map(scope.variables), functions: new Map(scope.functions) };
}

export function assign({ variables }: Scope, name: string, values: string[]): void {
  const all = [...new Set([...(variables.get(name) ?? []), ...values])];
  variables.set(name, all.length > MOST_VALUES ? [...all.slice(0, MOST_VALUES - 1), UNKNOWN] : all);
}

/** The scope of a function or script that is given these arguments. */
export function withArguments(scope: Scope, args: string[]): Scope {
  const inner = deeperThan(subshell(scope));
  for (let index = 0; index < 9; index++) inner.variables.set(String(index + 1), [args[index] ?? UNKNOWN]);
  for (const all of ['@', '*']) inner.variables.set(all, [args.join('\n')]);
  return inner;
}

/** Calls `expand` once for each combination of values that the variables it reads can have. */
export function inEveryCase<Result>(
  scope: Scope,
  folder: string,
  outputs: Map<WordPart, string>,
  expand: (values: Values) => Result,
): Result[] {
  const open = new Map<string, string[]>();
  const valuesWith = (chosen: Map<string, string>): Values => ({
    output: (part) => outputs.get(part) ?? UNKNOWN,
    variable(name) {
      const known = [...(name === 'PWD' ? [folder] : []), ...(scope.variables.get(name) ?? [])];
      if (known.length > 1) open.set(name, known);
      return chosen.get(name) ?? (known.length === 1 ? (known[0] as string) : UNKNOWN);
    },
  });
  const first = expand(valuesWith(new Map()));
  if (open.size === 0) return [first];
  let cases = [new Map<string, string>()];
  for (const [name, values] of open) {
    if (cases.length * values.length > MOST_VALUES) continue;
    cases = cases.flatMap((chosen) => values.map((value) => new Map(chosen).set(name, value)));
  }
  return cases.map((chosen) => expand(valuesWith(chosen)));
}
