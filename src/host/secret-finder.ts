// Masks any number of secrets in one pass, so that a workspace full of keys does not slow a flood of output.
import { type Finder, SECRET_MASK } from './secrets.ts';

/** `value` is hidden where it follows `before`, which stays. */
export type Secret = { before: string; value: string };

type Entry = { text: string; kept: number };

const HEAD = 4;
/** A line that ends this far into a value, as after `cut -c`, gives too much of it away. */
const TELLING_START = 12;
const CUT = /[\r\n…]/;

/** Of the last four characters: each new one shifts the oldest out. */
const roll = (hash: number, code: number): number => ((hash << 4) ^ code) & 0xffff;

function sharedLength(text: string, at: number, wanted: string): number {
  let length = 0;
  while (length < wanted.length && text.charCodeAt(at + length) === wanted.charCodeAt(length)) length++;
  return length;
}

export function createFinder(secrets: Secret[]): Finder {
  const byHead = new Map<string, Entry[]>();
  const isHeadHash = new Uint8Array(0x10000);
  const shortStarts = new Set<string>();
  let longest = 0;
  for (const { before, value } of secrets) {
    const text = before + value;
    // Text is masked more than once.
    if (text.length < HEAD || SECRET_MASK.includes(text)) continue;
    const head = text.slice(0, HEAD);
    if (!byHead.has(head)) byHead.set(head, []);
    byHead.get(head)?.push({ text, kept: before.length });
    isHeadHash[head.split('').reduce((hash, unit) => roll(hash, unit.charCodeAt(0)), 0)] = 1;
    for (let length = 1; length < HEAD; length++) shortStarts.add(head.slice(0, length));
    longest = Math.max(longest, text.length);
  }
  const candidates = (text: string, at: number): Entry[] => byHead.get(text.slice(at, at + HEAD)) ?? [];

  /** The part to hide of the longest secret that starts here. */
  function spanAt(text: string, at: number): { from: number; to: number } | undefined {
    let span: { from: number; to: number } | undefined;
    for (const entry of candidates(text, at)) {
      const length = sharedLength(text, at, entry.text);
      const isCut = entry.kept === 0 && length >= TELLING_START && CUT.test(text.charAt(at + length));
      if ((length === entry.text.length || isCut) && at + length > (span?.to ?? 0)) {
        span = { from: at + entry.kept, to: at + length };
      }
    }
    return span;
  }

  return {
    mask(text) {
      let masked = '';
      let done = 0;
      for (let end = 0, hash = 0; end < text.length; end++) {
        hash = roll(hash, text.charCodeAt(end));
        const span = isHeadHash[hash] && end + 1 - HEAD >= done && spanAt(text, end + 1 - HEAD);
        if (!span) continue;
        masked += text.slice(done, span.from) + SECRET_MASK;
        done = span.to;
        end = done - 1;
      }
      return masked + text.slice(done);
    },
    unfinishedLength(text) {
      for (let length = Math.min(longest - 1, text.length); length > 0; length--) {
        const at = text.length - length;
        const goesOn = (entry: Entry): boolean =>
          entry.text.length > length && sharedLength(text, at, entry.text) === length;
        if (length < HEAD ? shortStarts.has(text.slice(at)) : candidates(text, at).some(goesOn)) return length;
      }
      return 0;
    },
  };
}
