import { symbolOf, termOf, termsOf } from './terms.ts';

const MOST_WORDS = 32;
const FILLER = new Set(
  `a an the and or but if of in on at to for from by with as into over is are was were be been being do does did done
  has have had it its this that these those there i we you my our me can could should would will may how what where when
  which who why whether such than then so also actually code happen happens`.split(/\s+/),
);

/** `weight` is 1 for a word as it was typed, and less for a guess at how code would spell it. */
export type Wanted = { term: number; weight: number; isSymbol?: boolean };

const wordsOf = (question: string): string[] => (question.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).slice(0, MOST_WORDS);

const isFiller = (word: string): boolean => FILLER.has(word.toLowerCase());

/** The words that carry meaning, or all of them when none does. */
export function keywordsOf(question: string): string[] {
  const all = wordsOf(question);
  return all.every(isFiller) ? all : all.filter((word) => !isFiller(word));
}

export function parseQuestion(question: string): Wanted[] {
  const all = wordsOf(question);
  const words = keywordsOf(question);
  const wanted = new Map<number, Wanted>();
  const want = (term: number, weight: number, isSymbol = false): void => {
    if (weight > (wanted.get(term)?.weight ?? 0)) wanted.set(term, { term, weight, isSymbol });
  };
  for (const word of words) {
    for (const term of termsOf(word).slice(0, MOST_WORDS)) want(term, term === termOf(word) ? 1 : 0.5);
    if (words.length === 1 || /_|.[A-Z][a-z]|[a-z][A-Z]/.test(word)) want(symbolOf(word), 1, true);
    // Stems keep their prefixes: retry, decompress, unpack.
    for (const prefix of ['re', 'de', 'un']) want(termOf(prefix + word), 0.4);
  }
  // Code joins words: timezone, setCookie.
  for (const [at, word] of all.slice(1).entries()) {
    if (words.includes(word) && words.includes(all[at] ?? '')) want(termOf(all[at] + word), 0.7);
  }
  return [...wanted.values()];
}
