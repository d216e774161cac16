import { lineAt } from '../../editing/hunks.ts';
import { endOf, type Problem } from './problem.ts';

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
  /** The pairs whose opener ends a line, in the order in which they closed. */
  const blocks: [number, number][] = [];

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
      if (/[\r\n]/.test(text[opener + 1] as string)) blocks.push([opener, offset]);
    },
    atEnd() {
      const last = open.at(-1);
      if (last === undefined) return undefined;
      const offset = culprit(text, last, blocks);
      return { offset, message: `this ${text[offset]} is never closed` };
    },
  };
}

/** An inner block that lost its end takes that of the block around it, which the indentation gives away. */
function culprit(text: string, unclosed: number, blocks: [number, number][]): number {
  const marginAt = (offset: number): number => {
    const start = text.lastIndexOf('\n', offset) + 1;
    return endOf(/[ \t]*/y, text, start) - start;
  };
  const startsLine = (offset: number): boolean => {
    let at = offset - 1;
    while (text[at] === ' ' || text[at] === '\t') at--;
    return text[at] === '\n';
  };
  let found = unclosed;
  let margin = marginAt(unclosed);
  for (const [opener, closer] of blocks.toReversed()) {
    if (opener > found && startsLine(closer) && marginAt(closer) === margin && marginAt(opener) > margin) {
      [found, margin] = [opener, marginAt(opener)];
    }
  }
  return found;
}
