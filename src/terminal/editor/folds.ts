// A large paste stands in the draft as one private-use character, so it moves and is deleted as a whole.
import { formatTokens, plural } from '../format.ts';

const FIRST_MARK = 0x108000;
const MARKS = /[\u{108000}-\u{10fffd}]/gu;

export type Fold = { text: string; label: string };
export type Size = { lines: number; characters: number };

/** What to put in the draft for `text`. Text that holds such a character itself is folded too, which keeps it intact. */
export function fold(folds: Fold[], text: string, most: Size): { folds: Fold[]; text: string } {
  const lines = text.trimEnd().split('\n').length;
  if (text.length <= most.characters && lines <= most.lines && text.search(MARKS) === -1) return { folds, text };
  const known = folds.findIndex((earlier) => earlier.text === text);
  if (known !== -1) return { folds, text: String.fromCodePoint(FIRST_MARK + known) };
  const label = `[pasted ${lines > 1 ? plural(lines, 'line') : `${formatTokens(text.length)} characters`}]`;
  return { folds: [...folds, { text, label }], text: String.fromCodePoint(FIRST_MARK + folds.length) };
}

/** Undefined for an ordinary character. */
export const foldAt = (folds: Fold[], grapheme: string): Fold | undefined =>
  folds[(grapheme.codePointAt(0) ?? 0) - FIRST_MARK];

export const unfold = (folds: Fold[], text: string): string =>
  text.replace(MARKS, (mark) => foldAt(folds, mark)?.text ?? mark);
