import { eastAsianWidth } from 'get-east-asian-width';
import { STYLE_CODES, unstyled } from './style.ts';

// Latin, Greek, Cyrillic, punctuation, arrows, box drawing and our own marks take one cell for each code unit.
// Text made of them never needs Intl.Segmenter or Unicode properties, which take tens of milliseconds to set up.
const SIMPLE =
  ' -~\\xa0-\\xac\\xae-\\u02ff\\u0370-\\u0482\\u048a-\\u052f\\u1e00-\\u1fff\\u2010-\\u2027\\u2030-\\u205e\\u20a0-\\u20bf\\u2190-\\u2319\\u2400-\\u25fc\\u2713-\\u2718\\u276f\\u2800-\\u28ff';
/** The common characters of Chinese, Japanese and Korean, which take two cells and never join one another. */
const WIDE = '\\u3000-\\u3029\\u3041-\\u3096\\u30a1-\\u30ff\\u4e00-\\u9fff\\uac00-\\ud7a3\\uff01-\\uff60';
const NOT_SIMPLE = new RegExp(`[^${SIMPLE}]`);
const MAY_JOIN = new RegExp(`[^${SIMPLE}${WIDE}\\n\\t]`);
/** Node's segmenter copies its whole input for each grapheme, so it gets a little at a time. */
const WINDOW = 256;
const TAB_STOP = 4;

let unicode: { segmenter: Intl.Segmenter; unseen: RegExp; emoji: RegExp } | undefined;

function unicodeTables(): NonNullable<typeof unicode> {
  const pattern = (source: string): RegExp => new RegExp(source, 'u');
  unicode ??= {
    segmenter: new Intl.Segmenter('en'),
    unseen: pattern('^[\\p{Mn}\\p{Me}\\p{Cc}\\p{Cf}\\p{Default_Ignorable_Code_Point}]+$'),
    emoji: pattern('^\\p{Emoji_Presentation}|^\\p{Emoji}(?:\\ufe0f|\\p{Emoji_Modifier})'),
  };
  return unicode;
}

/** The characters as a reader counts them. */
export function graphemes(text: string): string[] {
  if (!MAY_JOIN.test(text)) return text.split('');
  const found: string[] = [];
  for (let at = 0; at < text.length; ) {
    const end = at + WINDOW + ((text.codePointAt(at + WINDOW - 1) ?? 0) > 0xffff ? 1 : 0);
    const parts = Array.from(unicodeTables().segmenter.segment(text.slice(at, end)), (part) => part.segment);
    // The last one may go on in the next window.
    if (end < text.length && parts.length > 1) parts.pop();
    for (const part of parts) at += part.length;
    found.push(...parts);
  }
  return found;
}

function cellsOf(grapheme: string): number {
  if (!NOT_SIMPLE.test(grapheme)) return 1;
  if (grapheme < ' ') return 0;
  if (!MAY_JOIN.test(grapheme)) return 2;
  const { unseen, emoji } = unicodeTables();
  if (unseen.test(grapheme)) return 0;
  return emoji.test(grapheme) ? 2 : eastAsianWidth(grapheme.codePointAt(0) ?? 0);
}

/** The cells that one line takes. Colours take none, and neither do tabs: expand them first. */
export function widthOf(text: string): number {
  const bare = unstyled(text);
  return NOT_SIMPLE.test(bare) ? graphemes(bare).reduce((sum, grapheme) => sum + cellsOf(grapheme), 0) : bare.length;
}

export const expandTabs = (text: string): string => text.replaceAll('\t', ' '.repeat(TAB_STOP));

export const padEnd = (text: string, columns: number): string =>
  text + ' '.repeat(Math.max(0, columns - widthOf(text)));

export const padStart = (text: string, columns: number): string =>
  ' '.repeat(Math.max(0, columns - widthOf(text))) + text;

/** Cuts a line into pieces: the first of at most `first` cells, the others of at most `rest`. */
function* pieces(line: string, first: number, rest: number): Generator<string> {
  let piece = '';
  let room = first;
  for (const [index, part] of line.split(STYLE_CODES).entries()) {
    if (index % 2 === 1) piece += part;
    else {
      for (const grapheme of graphemes(part)) {
        const cells = cellsOf(grapheme);
        if (cells > room) {
          yield piece;
          piece = '';
          room = rest;
        }
        piece += grapheme;
        room -= cells;
      }
    }
  }
  yield piece;
}

/** Ends the styles that are open at the end of each row and opens them again on the next, so rows stand alone. */
function carryStyles(rows: string[]): string[] {
  const open = new Map<number, string>();
  return rows.map((row) => {
    const before = [...open.values()].join('');
    for (const code of row.match(STYLE_CODES) ?? []) {
      const number = Number.parseInt(code.slice(2), 10);
      if (!number) open.clear();
      else if (open.has(number)) open.delete(number);
      else if (endOf(number) !== number) open.set(endOf(number), code);
    }
    return before + row + [...open.keys()].map((end) => `\x1b[${end}m`).join('');
  });
}

function endOf(code: number): number {
  if (code < 10) return Math.max(22, code + 20);
  if (code < 30) return code;
  return code < 40 || (code >= 90 && code < 100) ? 39 : 49;
}

/** One line of at most `columns` cells, ending in `…` if something was left out. */
export function truncate(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  if (columns < 1) return '';
  const [head] = pieces(line, columns - 1, columns);
  return carryStyles([`${head}…`]).join('');
}

function wrapLine(line: string, columns: number): string[] {
  if (widthOf(line) <= columns) return [line];
  const rows: string[] = [];
  let row = '';
  let used = 0;
  for (const [, gap = '', word = ''] of line.trimEnd().matchAll(/( *)([^ ]+)/g)) {
    const cells = widthOf(word);
    if (used + gap.length + cells <= columns) {
      row += gap + word;
      used += gap.length + cells;
      continue;
    }
    const room = columns - used - gap.length;
    const startsHere = cells > columns && room > 1;
    if (!startsHere && row) rows.push(row);
    const parts = cells > columns ? [...pieces(word, startsHere ? room : columns, columns)] : [word];
    if (startsHere) parts[0] = row + gap + parts[0];
    row = parts.pop() ?? '';
    used = widthOf(row);
    for (const part of parts) if (part) rows.push(part);
  }
  rows.push(row);
  return rows;
}

/** Rows of at most `columns` cells, broken between words where that is possible. */
export function wrap(text: string, columns: number): string[] {
  const rows = expandTabs(text)
    .split('\n')
    .flatMap((line) => wrapLine(line, Math.max(1, columns)));
  return rows.length > 1 && text.includes('\x1b') ? carryStyles(rows) : rows;
}

/** Wraps text behind a mark, with the later rows indented to match. */
export function hang(mark: string, text: string, columns: number): string[] {
  const indent = ' '.repeat(widthOf(mark));
  return wrap(text, columns - indent.length).map((row, index) => (index === 0 ? mark : row && indent) + row);
}
