import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { clip } from '../host/clip.ts';

const CONTEXT = 3;
const PATIENCE_MS = 500;
const LONGEST_LINE = 2_000;
const LONGEST_DIFF = 200_000;

/** `diff` holds unified hunks from the first `@@`, for people to read. A huge one is cut short; the counts are whole. */
type Hunks = { diff: string; added: number; removed: number };

export function hunksOf(before: string, after: string): Hunks {
  if (before === after) return { diff: '', added: 0, removed: 0 };
  const { start, tail } = sharedEnds(before, after);
  const [old, next] = [before.slice(start, before.length - tail), after.slice(start, after.length - tail)];
  const patch = structuredPatch('', '', old, next, '', '', { context: CONTEXT, timeout: PATIENCE_MS });
  const skipped = lineAt(before, start) - 1;
  if (!patch) return roughHunks(old, next, skipped);

  const count = (sign: string): number =>
    patch.hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line[0] === sign).length, 0);
  return { diff: print(patch.hunks, skipped), added: count('+'), removed: count('-') };
}

/** The number, from 1, of the line that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** How much of each end is the same and too far from a change to be context. Splitting it into lines would be waste. */
function sharedEnds(before: string, after: string): { start: number; tail: number } {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let end = before.length;
  const growth = after.length - before.length;
  while (Math.min(end, end + growth) > start && before.charCodeAt(end - 1) === after.charCodeAt(end + growth - 1))
    end--;

  for (let lines = 0; lines <= CONTEXT; lines++) {
    start = start < 2 ? 0 : before.lastIndexOf('\n', start - 2) + 1;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  return { start, tail: before.length - end };
}

/** When the shortest diff takes too long to find: one hunk, and counts that overlook lines which only moved. */
function roughHunks(before: string, after: string, skipped: number): Hunks {
  const [old = [], next = []] = [before, after].map((text) => text.replace(/\n$/, '').split('\n'));
  const surplus = new Map<string, number>();
  for (const line of old) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of next) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  let removed = 0;
  for (const count of surplus.values()) removed += Math.max(0, count);

  const lines = [...old.map((line) => `-${line}`), ...next.map((line) => `+${line}`)];
  const hunk = { oldStart: 1, oldLines: old.length, newStart: 1, newLines: next.length, lines };
  return { diff: print([hunk], skipped), added: removed + next.length - old.length, removed };
}

function print(hunks: StructuredPatchHunk[], skipped: number): string {
  const range = (start: number, count: number): string => `${start + skipped - (count === 0 ? 1 : 0)},${count}`;
  let diff = '';
  for (const { oldStart, oldLines, newStart, newLines, lines } of hunks) {
    diff += `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n`;
    for (const line of lines) {
      if (diff.length > LONGEST_DIFF) return `${diff}\\ The rest of this diff is left out`;
      diff += `${clip(line.replace(/\r$/, ''), LONGEST_LINE)}\n`;
    }
  }
  return diff.slice(0, -1);
}
