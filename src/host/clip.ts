import { maskOutput } from './secrets.ts';

export const CLIP_MARK = /\[… \d+ characters left out …\]/g;

const markFor = (count: number): string => `[… ${count} characters left out …]`;

/**
 * At most `limit` characters: the head and the tail, with a mark between them that counts the rest.
 * `dropped` counts characters that the caller has already taken out of the middle.
 */
export function clip(whole: string, limit: number, dropped = 0): string {
  if (whole.length <= limit && dropped === 0) return whole.toWellFormed();
  // Half of a key would no longer be recognised and masked.
  const text = maskOutput(whole);
  if (text.length <= limit && dropped === 0) return text.toWellFormed();

  const gap = text.includes('\n') ? '\n' : '';
  const room = Math.min(text.length, limit - markFor(text.length + dropped).length - 2 * gap.length);
  if (room < 2) return limit < 1 ? '' : `${headOf(text, limit - 1)}…`.toWellFormed();
  const head = headOf(text, Math.ceil(room / 2));
  const tail = tailOf(text, Math.floor(room / 2));
  return [head, markFor(text.length + dropped - head.length - tail.length), tail].join(gap).toWellFormed();
}

// Each cut moves to a line break when that costs under a fifth of the part, and never splits a surrogate pair.

function headOf(text: string, length: number): string {
  const head = text.slice(0, length);
  const lineEnd = head.lastIndexOf('\n');
  return lineEnd > length * 0.8 ? head.slice(0, lineEnd) : head.replace(/[\ud800-\udbff]$/, '');
}

function tailOf(text: string, length: number): string {
  const tail = text.slice(text.length - length);
  const lineEnd = tail.indexOf('\n');
  return lineEnd >= 0 && lineEnd < length * 0.2 ? tail.slice(lineEnd + 1) : tail.replace(/^[\udc00-\udfff]/, '');
}
