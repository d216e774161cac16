// Places in a text, counted in code units and always between two graphemes.
import { graphemes } from '../width.ts';

export type Draft = { text: string; caret: number };
export type Place = (draft: Draft) => number;

export const atEnd = (text: string): Draft => ({ text, caret: text.length });

export const lineStart: Place = ({ text, caret }) => (caret === 0 ? 0 : text.lastIndexOf('\n', caret - 1) + 1);

export const lineEnd: Place = ({ text, caret }) => `${text}\n`.indexOf('\n', caret);

/** The first place at or after the caret. An edit can join the characters on its two sides into one. */
const wholeCharacter: Place = (draft) => {
  let at = lineStart(draft);
  for (const grapheme of graphemes(draft.text.slice(at, lineEnd(draft)))) if (at < draft.caret) at += grapheme.length;
  return at;
};

export const characterBefore: Place = (draft) =>
  Math.max(0, draft.caret - (graphemes(draft.text.slice(lineStart(draft), draft.caret)).at(-1)?.length ?? 1));

export const characterAfter: Place = ({ text, caret }) =>
  wholeCharacter({ text, caret: Math.min(text.length, caret + 1) });

const isSpace = (grapheme: string): boolean => /^\s/.test(grapheme);
const isSeparator = (grapheme: string): boolean => /^[\s!-/:-@[-^`{-~、。，]/.test(grapheme);

/** The length of the gap and the word with which these characters begin. */
function gapAndWord(characters: string[], isGap: (grapheme: string) => boolean): number {
  const word = characters.findIndex((character) => !isGap(character));
  const end = characters.findIndex((character, index) => word !== -1 && index > word && isGap(character));
  return characters.slice(0, end === -1 ? undefined : end).join('').length;
}

const backwards = ({ text, caret }: Draft): string[] => graphemes(text.slice(0, caret)).reverse();

export const wordBefore: Place = (draft) => draft.caret - gapAndWord(backwards(draft), isSeparator);

export const spaceBefore: Place = (draft) => draft.caret - gapAndWord(backwards(draft), isSpace);

export const wordAfter: Place = ({ text, caret }) => caret + gapAndWord(graphemes(text.slice(caret)), isSeparator);

/** Replaces what lies between the caret and `place`. */
export function splice({ text, caret }: Draft, place: number, inserted = ''): Draft {
  const [from, to] = [Math.min(caret, place), Math.max(caret, place)];
  const draft = { text: text.slice(0, from) + inserted + text.slice(to), caret: from + inserted.length };
  return { ...draft, caret: wholeCharacter(draft) };
}
