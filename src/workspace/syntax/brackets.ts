import { lineAt, type Problem } from './problem.ts';

const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

export type Brackets = {
  /** The offsets of those that are open. */
  open: number[];
  /** Takes the bracket at this offset. */
  meet(offset: number): Problem | undefined;
  atEnd(): Problem | undefined;
};

export function trackBrackets(text: string): Brackets {
  const open: number[] = [];
  const pairs: [number, number][] = [];
  const marginAt = (offset: number): string => {
    const start = text.lastIndexOf('\n', offset) + 1;
    return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
  };
  const startsLine = (offset: number): boolean => text[offset - marginAt(offset).length - 1] === '\n';

  return {
    open,
    meet(offset) {
      const bracket = text[offset] as string;
      if (!OPENER_OF[bracket]) return void open.push(offset);
      const opener = open.pop();
      if (opener === undefined) return { offset, message: `this ${bracket} closes nothing` };
      if (text[opener] !== OPENER_OF[bracket]) {
        return {
          offset,
          message: `this ${bracket} does not match the ${text[opener]} of line ${lineAt(text, opener)}`,
        };
      }
      if (/\s/.test(text[offset - 1] as string) && text[opener + 1]?.trim() === '') pairs.push([opener, offset]);
    },
    atEnd() {
      const last = open.at(-1);
      if (last === undefined) return undefined;
      // An inner block that lost its end takes the outer one's, which its indentation gives away.
      const thief = pairs.find(
        ([opener, closer]) =>
          opener > last &&
          startsLine(closer) &&
          marginAt(closer).length <= marginAt(last).length &&
          marginAt(opener).length > marginAt(closer).length,
      );
      const offset = thief?.[0] ?? last;
      return { offset, message: `this ${text[offset]} is never closed` };
    },
  };
}
