// A term is the 30-bit hash of a word's stem, so the index holds no text. `parseHTTPHeader` gives the terms of
// parse, http and header, and one more for the whole name, which `parse_http_header` shares.
import { stemmer } from 'stemmer';

const [GAP, LOWER, UPPER, DIGIT, JOINER, IDEOGRAPH] = [0, 1, 2, 3, 4, 5];
const LONGEST_WORD = 64;
const SEED = 0x811c9dc5 | 0;

const KINDS = new Uint8Array(2 ** 16).fill(LOWER, 0xc0, 0x2000).fill(IDEOGRAPH, 0x3040, 0xd800);
KINDS.fill(LOWER, 97, 123).fill(UPPER, 65, 91).fill(DIGIT, 48, 58).fill(JOINER, 95, 96);

const mix = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

function hashOf(text: string): number {
  let hash = SEED;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}

const plain = (word: string): string => word.toLowerCase().replaceAll('_', '');

export const termOf = (word: string): number => hashOf(stemmer(plain(word)));

/** Stands for "is defined here". Not stemmed: `parser` is another symbol than `parse`. */
export const symbolOf = (name: string): number => hashOf(`=${plain(name)}`);

// Stemming is slow and words repeat, so the latest term for each slot is kept: [hash of the spelling, term].
const CACHE_BITS = 18;
const cache = new Int32Array(2 << CACHE_BITS);

function cachedTerm(spelling: number, text: string, start: number, end: number): number {
  const slot = (Math.imul(spelling, 0x9e3779b1) >>> (32 - CACHE_BITS)) * 2;
  if (cache[slot] !== spelling) {
    cache[slot] = spelling;
    cache[slot + 1] = termOf(text.slice(start, end));
  }
  return cache[slot + 1] as number;
}

const kindAt = (text: string, at: number): number => (at < text.length ? (KINDS[text.charCodeAt(at)] as number) : GAP);

/** Calls back for each term of the text, repeats included. Indexing spends most of its time here. */
export function eachTerm(text: string, onTerm: (term: number) => void): void {
  for (let at = 0; at < text.length; ) {
    let kind = kindAt(text, at);
    if (kind === GAP) at++;
    else if (kind === IDEOGRAPH) onTerm(cachedTerm(mix(SEED, text.charCodeAt(at)), text, at, ++at));
    else {
      const nameStart = at;
      const isNumber = kind === DIGIT;
      let whole = SEED;
      let parts = 0;
      while (kind !== GAP && kind !== IDEOGRAPH) {
        const start = at;
        let part = SEED;
        let previous: number;
        do {
          const code = text.charCodeAt(at);
          part = mix(part, code);
          whole = mix(whole, code);
          previous = kind;
          kind = kindAt(text, ++at);
        } while (
          kind === LOWER ? previous <= UPPER : kind === previous && (kind !== UPPER || kindAt(text, at + 1) !== LOWER)
        );
        parts++;
        const isWord = previous <= UPPER && !isNumber && at - start > 1 && at - nameStart <= LONGEST_WORD;
        if (isWord) onTerm(cachedTerm(part, text, start, at));
      }
      // Short numbers are status codes and ports. Long ones are data.
      const isName = isNumber ? at - nameStart > 2 && at - nameStart < 6 : parts > 1 && at - nameStart <= LONGEST_WORD;
      if (isName) onTerm(cachedTerm(whole, text, nameStart, at));
    }
  }
}

export function termsOf(text: string): number[] {
  const terms: number[] = [];
  eachTerm(text, (term) => terms.push(term));
  return terms;
}
