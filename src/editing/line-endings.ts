// The model sees and sends LF alone. Edits are worked out on that view and then spliced into the real text.
import { alignLines } from './align.ts';

/** Replaces `start` to `end` of the LF view with `text`. */
export type Splice = { start: number; end: number; text: string };

/** A lone CR ends a line only in a file that has no LF. Elsewhere it is content. */
const usesCr = (raw: string): boolean => !raw.includes('\n') && raw.includes('\r');

export function toLf(raw: string): string {
  return raw.replaceAll(usesCr(raw) ? '\r' : '\r\n', '\n');
}

/** `splices` are in order and do not overlap. New lines take their neighbours' ending; all else stays as it is. */
export function applySplices(raw: string, splices: Splice[]): string {
  if (usesCr(raw)) return applySplices(toLf(raw), splices).replaceAll('\n', '\r');
  let pairs = 0;
  let nextPair = raw.indexOf('\r\n');
  const locate = (offset: number): number => {
    for (; nextPair >= 0 && nextPair < offset + pairs; nextPair = raw.indexOf('\r\n', nextPair + 2)) pairs++;
    return offset + pairs;
  };

  const lastBreak = raw.lastIndexOf('\n');
  let lineBreak = -1;
  let done = 0;
  let result = '';
  for (const splice of splices) {
    const [start, end] = [locate(splice.start), locate(splice.end)];
    if (lineBreak < start) lineBreak = start > lastBreak ? lastBreak : raw.indexOf('\n', start);
    const ending = raw[lineBreak - 1] === '\r' ? '\r\n' : '\n';
    result += raw.slice(done, start) + withEndings(splice.text, raw.slice(start, end), ending);
    done = end;
  }
  return result + raw.slice(done);
}

/** `content` as the whole of a file, with the line endings that the file has now. */
export function replaceWhole(raw: string, content: string): string {
  if (!/[\r\n]/.test(raw)) return content;
  return applySplices(raw, [{ start: 0, end: toLf(raw).length, text: toLf(content) }]);
}

function withEndings(text: string, replaced: string, ending: string): string {
  if (!text.includes('\n')) return text;
  const isMixed = ending === '\n' ? replaced.includes('\r\n') : /(?<!\r)\n/.test(replaced);
  if (!isMixed) return text.replaceAll('\n', ending);

  const endings = replaced.match(/\r?\n/g) ?? [];
  const lines = text.split('\n');
  const origins = alignLines(replaced.split(/\r?\n/), lines);
  const endingOf = (row: number): string => endings[origins[row] ?? 0] ?? endings.at(-1) ?? ending;
  return lines.map((line, row) => (row < lines.length - 1 ? line + endingOf(row) : line)).join('');
}
