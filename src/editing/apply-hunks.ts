import { clip } from '../host/clip.ts';
import { UserError } from '../host/errors.ts';
import { createSheet, describeNearest, isBlank, nameLines, type Rows, type Sheet } from './find-lines.ts';
import { applySplices, toLf } from './line-endings.ts';
import { changesText, type Hunk } from './parse-patch.ts';
import { reindent } from './reindent.ts';
import { type Edited, LOOSE_NOTE } from './replace.ts';

type Placed = Rows & { lines: string[]; loose?: boolean };

/** Applies one file's hunks. Each is sought after the one before it, and must fit one place only. */
export function applyHunks(raw: string, hunks: Hunk[]): Edited {
  const text = toLf(raw);
  const isOpen = text !== '' && !text.endsWith('\n');
  const sheet = createSheet(isOpen ? text : text.slice(0, -1));
  if (text === '') sheet.lines.pop();

  const placed: Placed[] = [];
  let cursor = 0;
  hunks.forEach((hunk, index) => {
    const place = placeHunk(sheet, hunk, cursor, `hunk ${index + 1}`);
    if (changesText(hunk)) placed.push(withoutContext(sheet, place));
    cursor = place.to;
  });
  placed.sort((a, b) => a.from - b.from || a.to - b.to);
  if (placed.some(({ from }, index) => from < (placed[index - 1]?.to ?? 0))) {
    throw new UserError('patch', 'two hunks change the same lines. Join them into one.');
  }

  const splices = placed.map(({ from, to, lines }) => ({
    start: sheet.offsetOf(from),
    end: sheet.offsetOf(to),
    text: lines.map((line) => `${line}\n`).join(''),
  }));
  // A last line without a break borrows one for the splicing, and gives it back.
  const closed = isOpen ? applySplices(raw, [{ start: text.length, end: text.length, text: '\n' }]) : raw;
  const result = applySplices(closed, splices);
  const loan = raw.includes('\n') && !raw.endsWith('\r') ? /\r?\n$/ : /[\r\n]$/;
  return {
    text: isOpen ? result.replace(loan, '') : result,
    note: placed.some(({ loose }) => loose) ? `A hunk ${LOOSE_NOTE}.` : undefined,
  };
}

function placeHunk(sheet: Sheet, hunk: Hunk, cursor: number, name: string): Placed {
  const anchors = findAnchors(sheet.lines, hunk.anchors, cursor);
  if (hunk.before.length === 0) return { ...placeAddition(sheet, hunk, anchors, name), lines: hunk.after };

  const exact = choose(sheet, sheet.findExact(hunk.before), hunk, anchors, cursor);
  const [place, ...rivals] = exact.length ? exact : choose(sheet, sheet.findLoose(hunk.before), hunk, anchors, cursor);
  if (!place) throw new UserError('patch', `${name} is not in the file. ${describeNearest(sheet.lines, hunk.before)}`);
  if (rivals.length) throw ambiguous(name, [place, ...rivals]);
  if (exact.length) return { ...place, lines: hunk.after };
  return { ...place, lines: reindent(sheet.lines.slice(place.from, place.to), hunk.before, hunk.after), loose: true };
}

function ambiguous(name: string, places: Rows[]): UserError {
  const lines = nameLines(places.map(({ from }) => from + 1));
  return new UserError('patch', `${name} fits more than one place (${lines}). Give it more lines of context.`);
}

/** Lines with no context go under their anchor, or else at the end. */
function placeAddition({ lines }: Sheet, hunk: Hunk, anchors: number[], name: string): Rows {
  if (hunk.atEnd || hunk.anchors.length === 0) return { from: lines.length, to: lines.length };
  const [row, ...rivals] = anchors;
  if (row === undefined) {
    const missing = clip(hunk.anchors.join(', '), 200);
    throw new UserError('patch', `"${missing}" of ${name} is not in the file. ${describeNearest(lines, hunk.anchors)}`);
  }
  if (rivals.length)
    throw ambiguous(
      name,
      anchors.map((from) => ({ from, to: from })),
    );
  return { from: row + 1, to: row + 1 };
}

/** The places that the hunk could mean: at the end, first under an anchor, after the last hunk, or anywhere. */
function choose({ lines }: Sheet, places: Rows[], hunk: Hunk, anchors: number[], cursor: number): Rows[] {
  const last = places.at(-1);
  if (hunk.atEnd && last && lines.slice(last.to).every(isBlank)) return [last];
  if (anchors.length) return firstFromEach(places, ({ from }) => from, anchors);
  return preferAfter(places, ({ from }) => from >= cursor);
}

/** The rows that the innermost anchor could mean. None when an anchor is not in the file. */
function findAnchors(lines: string[], anchors: string[], cursor: number): number[] {
  let rows: number[] | undefined;
  for (const anchor of anchors) {
    const holding = [...lines.keys()].filter((row) => lines[row]?.includes(anchor));
    const whole = holding.filter((row) => lines[row]?.trim() === anchor);
    const found = whole.length ? whole : holding;
    rows = rows
      ? firstFromEach(found, (row) => row - 1, rows)
      : anchors.length > 1
        ? found
        : preferAfter(found, (row) => row >= cursor);
  }
  return rows ?? [];
}

function preferAfter<Item>(items: Item[], isAfter: (item: Item) => boolean): Item[] {
  return items.some(isAfter) ? items.filter(isAfter) : items;
}

/** For each of the ascending `starts`, the first item at or after it. */
function firstFromEach<Item>(items: Item[], rowOf: (item: Item) => number, starts: number[]): Item[] {
  let passed = 0;
  return items.filter((item) => {
    const before = passed;
    while ((starts[passed] ?? Number.POSITIVE_INFINITY) <= rowOf(item)) passed++;
    return passed > before;
  });
}

/** Neighbouring hunks may share context, so only the lines that change are replaced. */
function withoutContext({ lines: real }: Sheet, { from, to, lines, loose }: Placed): Placed {
  let [first, last] = [0, lines.length];
  for (; from < to && first < last && real[from] === lines[first]; from++) first++;
  for (; from < to && first < last && real[to - 1] === lines[last - 1]; to--) last--;
  return { from, to, lines: lines.slice(first, last), loose };
}
