// A large paste stands in the draft as one private-use character, so it moves and is deleted as a whole.
import { formatTokens, plural } from '../format.ts';

const FIRST_MARK = 0x108000;
const MARKS = /[\u{108000}-\u{10fffd}]/gu;

export type Size = { lines: number; characters: number };

const lineCount = (text: string): number => text.trimEnd().split('\n').length;

/** What to put in the draft for `text`. Text that holds such a character itself is folded too, which keeps it intact. */
export function fold(folds: string[], text: string, most: Size): { folds: string[]; text: string } {
  if (text.length <= most.characters && lineCount(text) <= most.lines && text.search(MARKS) === -1) {
    return { folds, text };
  }
  const all = folds.includes(text) ? folds : [...folds, text];
  return { folds: all, text: String.fromCodePoint(FIRST_MARK + all.indexOf(text)) };
}

const foldedAs = (folds: string[], mark: string): string | undefined => folds[(mark.codePointAt(0) ?? 0) - FIRST_MARK];

export const unfold = (folds: string[], text: string): string =>
  text.replace(MARKS, (mark) => foldedAs(folds, mark) ?? mark);

/** Undefined for an ordinary character. */
export function foldLabel(folds: string[], grapheme: string): string | undefined {
  const text = foldedAs(folds, grapheme);
  if (text === undefined) return undefined;
  const lines = lineCount(text);
  return `[pasted ${lines > 1 ? plural(lines, 'line') : `${formatTokens(text.length)} characters`}]`;
}
