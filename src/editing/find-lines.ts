import { clip } from '../host/clip.ts';

/** Rows count from 0, and `to` is the row after the last. */
export type Rows = { from: number; to: number };

/** Text with LF endings, as lines that can be searched. */
export type Sheet = {
  lines: string[];
  /** Where a row starts. Past the last row, the length of the text plus one. */
  offsetOf(row: number): number;
  findExact(wanted: string[]): Rows[];
  /** Whole lines only, overlooking whitespace, blank lines and the style of quotes and dashes. */
  findLoose(wanted: string[]): Rows[];
};

const MOST_LINES_SHOWN = 24;
const MOST_PLACES_NAMED = 8;

export const isBlank = (line: string): boolean => !/\S/.test(line);

function essenceOf(line: string): string {
  const bare = line.replace(/\s+/g, '');
  if (!/[^\0-\x7f]/.test(bare)) return bare;
  return bare
    .toWellFormed()
    .normalize()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐-―−]/g, '-');
}

export function createSheet(text: string): Sheet {
  const lines = text.split('\n');
  const offsets = [0];
  let offset = 0;
  for (const line of lines) {
    offset += line.length + 1;
    offsets.push(offset);
  }
  let filled: { rows: number[]; essences: string[] } | undefined;
  return {
    lines,
    offsetOf: (row) => offsets[row] ?? offset,
    findExact: (wanted) => findRuns(lines, wanted).map((from) => ({ from, to: from + wanted.length })),
    findLoose(wanted) {
      filled ??= { rows: [...lines.keys()].filter((row) => !isBlank(lines[row] ?? '')), essences: essencesOf(lines) };
      const { rows, essences } = filled;
      const run = essencesOf(wanted);
      return findRuns(essences, run).map((at) => ({ from: rows[at] ?? 0, to: (rows[at + run.length - 1] ?? 0) + 1 }));
    },
  };
}

const essencesOf = (lines: string[]): string[] => lines.map(essenceOf).filter(Boolean);

/** Knuth-Morris-Pratt, so that a file of repeated lines costs no more than any other. */
function findRuns(lines: string[], run: string[]): number[] {
  if (run.length === 0) return [];
  const borders = [0];
  const extend = (matched: number, line: string): number => {
    while (matched > 0 && run[matched] !== line) matched = borders[matched - 1] ?? 0;
    return run[matched] === line ? matched + 1 : 0;
  };
  for (const line of run.slice(1)) borders.push(extend(borders.at(-1) ?? 0, line));
  const starts: number[] = [];
  let matched = 0;
  lines.forEach((line, row) => {
    matched = extend(matched, line);
    if (matched === run.length) starts.push(row + 1 - matched);
  });
  return starts;
}

/** Such as `lines 3, 9 and 12`. */
export function nameLines(numbers: number[]): string {
  const distinct = [...new Set(numbers)];
  const names = distinct.slice(0, MOST_PLACES_NAMED).map(String);
  const last = distinct.length > names.length ? 'more' : names.pop();
  return names.length ? `lines ${names.join(', ')} and ${last}` : `line ${last}`;
}

/** Shows the real lines that are most like `wanted`, ready to be copied. They are never edited on likeness alone. */
export function describeNearest(lines: string[], wanted: string[]): string {
  const best = mostAlike(lines, wanted);
  if (!best) return 'Nothing in the file is like it. Read the file and copy the text exactly.';
  const from = Math.max(0, best.from - 1);
  const shown = lines.slice(from, Math.min(best.to + 1, from + MOST_LINES_SHOWN));
  while (shown.at(-1) === '') shown.pop();
  const excerpt = shown.map((line) => clip(line, 400)).join('\n');
  return `Copy it exactly from the nearest real lines (${from + 1}-${from + shown.length}):\n${excerpt}`;
}

/** Slides a window down the file and scores the letter triples that it shares with `wanted` (Dice's coefficient). */
function mostAlike(lines: string[], wanted: string[]): Rows | undefined {
  const unmatched = new Int32Array(2 ** 16);
  let size = 0;
  let shared = 0;
  const tally = (line: string, step: 1 | -1): void => {
    let triple = 0;
    for (let at = 0; at < line.length; at++) {
      const code = line.charCodeAt(at);
      if (code <= 32) continue;
      triple = ((triple << 8) | (code & 0xff)) & 0xffffff;
      const slot = Math.imul(triple, 0x9e3779b1) >>> 16;
      const left = unmatched[slot] ?? 0;
      if (Math.max(left, left - step) > 0) shared += step;
      unmatched[slot] = left - step;
      size += step;
    }
  };
  for (const line of wanted) tally(line, -1);
  const wantedSize = -size;
  size = shared = 0;

  let best: Rows | undefined;
  let bestScore = 0.25;
  lines.forEach((line, row) => {
    if (row >= wanted.length) tally(lines[row - wanted.length] ?? '', -1);
    tally(line, 1);
    const score = (2 * shared) / (size + wantedSize);
    if (score > bestScore) [best, bestScore] = [{ from: Math.max(0, row + 1 - wanted.length), to: row + 1 }, score];
  });
  return best;
}
