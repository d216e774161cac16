import { alignLines } from './align.ts';
import { isBlank } from './find-lines.ts';

/** A line that is not blank, and the blank ones above it. */
type Entry = { gap: string[]; line: string; indent: string };

/**
 * The model took `real` to be `quoted`, which differs only in whitespace, and wants `wanted` in its place.
 * Lines that it leaves alone stay as the file has them; the others move to the file's indentation.
 */
export function reindent(real: string[], quoted: string[], wanted: string[]): string[] {
  const [file, old, next] = [entriesOf(real), entriesOf(quoted), entriesOf(wanted)];
  const origins = alignLines(
    old.map(({ line }) => line),
    next.map(({ line }) => line),
  );
  const convert = indentConverter(file, old, next);
  const lines = next.flatMap(({ gap, line, indent }, row) => {
    const origin = origins[row] ?? 0;
    const [was, is] = [old[origin], file[origin]];
    if (!was || !is) return [...gap, line];
    const keepsGap = origin > 0 && origin !== origins[row - 1] && gap.length === was.gap.length;
    // Blank lines around the quotation were not matched, so the file still has them.
    const above = row === 0 ? gap.slice(old[0]?.gap.length) : keepsGap ? is.gap : gap;
    if (line === was.line) return [...above, is.line];
    return [...above, (indent === was.indent ? is.indent : convert(indent, was, is)) + line.slice(indent.length)];
  });
  return next.length ? [...lines, ...blankTail(wanted).slice(blankTail(quoted).length)] : [];
}

const blankTail = (lines: string[]): string[] => lines.slice(lines.findLastIndex((line) => !isBlank(line)) + 1);

function entriesOf(lines: string[]): Entry[] {
  const entries: Entry[] = [];
  let gap: string[] = [];
  for (const line of lines) {
    if (isBlank(line)) gap.push(line);
    else {
      entries.push({ gap, line, indent: /^[ \t]*/.exec(line)?.[0] ?? '' });
      gap = [];
    }
  }
  return entries;
}

/** Turns the model's indentation into the file's, given a nearby line as the model quoted it and as it really is. */
function indentConverter(
  file: Entry[],
  old: Entry[],
  next: Entry[],
): (indent: string, was: Entry, is: Entry) => string {
  const pairs = old.map(({ indent }, row): [string, string] => [indent, file[row]?.indent ?? '']);
  // A quotation often starts at the first word, although its other lines are right.
  if (pairs.length > 1 && pairs[0]?.[0] === '' && pairs.slice(1).every(([a, b]) => a === b)) return (indent) => indent;

  const known = new Map(pairs);
  const quotedIndents = [...old, ...next].map(({ indent }) => indent);
  const quotedUnit = quotedIndents.find(Boolean)?.[0] ?? ' ';
  const unit = [...known.values()].find(Boolean)?.[0] ?? quotedUnit;
  const [[quoted, real] = ['', ''], other] = known;
  const slope = other ? (other[1].length - real.length) / (other[0].length - quoted.length) : 0;
  const switched = unit === '\t' ? 1 / smallestStep(quotedIndents) : smallestStep([...known.values()]);
  const scale = slope > 0 ? slope : unit === quotedUnit ? 1 : switched;
  return (indent, was, is) => {
    const depth = Math.round(is.indent.length + (indent.length - was.indent.length) * scale);
    return known.get(indent) ?? unit.repeat(Math.max(0, depth));
  };
}

/** How many spaces make one level. */
function smallestStep(indents: string[]): number {
  return indents.every(({ length }) => length % 4 === 0) ? 4 : 2;
}
