/** A syntax error, at an offset into the text. */
export type Problem = { offset: number; message: string };

/** Where a sticky or global pattern ends when it is tried from `offset`, or -1. */
export function endOf(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
