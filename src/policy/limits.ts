// No command that a person could check comes near these. Past them a command is refused rather than judged in part.

export class TooComplex extends Error {}

/** The work for one command line: about one for each word, and a few for each path that is looked up. */
export const BUDGET = 20_000;
/** Scripts, wrappers, functions and substitutions inside one another. */
export const DEEPEST = 16;
/** What one word may expand to, and what one `find` may be given. */
export const MOST_WORDS = 256;
export const MOST_PATH_PARTS = 64;

/** The parser takes seconds over tens of thousands of open brackets, so they are counted first. */
export function checkBrackets(script: string): void {
  let open = 0;
  for (const [bracket] of script.matchAll(/[()]/g)) {
    open = Math.max(0, open + (bracket === '(' ? 1 : -1));
    if (open > MOST_WORDS) throw new TooComplex();
  }
}
