import { UserError } from '../host/errors.ts';
import { SECRET_MASK } from '../host/secrets.ts';
import { createSheet, describeNearest, nameLines, type Rows, type Sheet } from './find-lines.ts';
import { lineAt } from './hunks.ts';
import { applySplices, type Splice, toLf } from './line-endings.ts';
import { reindent } from './reindent.ts';

type Replacement = { oldText: string; newText: string; all?: boolean };

/** `note` tells the model anything that differs from what it asked for. */
export type Edited = { text: string; note?: string };

type Plan = { splices: Splice[]; note?: string };

const MOST_PLACES = 100_000;
const LINE_NUMBER = /^ *(\d+)(?:[:\t→]| ?\|)/;
export const LOOSE_NOTE =
  "matched only when whitespace was ignored, so the new text was re-indented to the file's style";

/** Replaces text in a file whose lines may end in any way. Throws, with advice, unless the place is certain. */
export function replaceText(raw: string, { oldText, newText, all }: Replacement): Edited {
  const wanted = { oldText: oldText.replaceAll('\r\n', '\n'), newText: newText.replaceAll('\r\n', '\n'), all };
  if (wanted.oldText === wanted.newText) {
    throw new UserError('edit', 'old_string and new_string are the same. Put the changed text in new_string.');
  }
  if (oldText === '') {
    if (raw === '') return { text: newText };
    throw new UserError('edit', 'old_string is empty. To add text, quote the line next to it in both strings.');
  }
  const text = toLf(raw);
  const { splices, note } = exactPlan(text, wanted) ?? inexactPlan(text, wanted);
  const count = splices.length > 1 ? `Replaced ${splices.length} places.` : '';
  return { text: applySplices(raw, splices), note: [count, note].filter(Boolean).join(' ') || undefined };
}

function exactPlan(text: string, { oldText, newText, all }: Replacement): Plan | undefined {
  const starts: number[] = [];
  // Overlapping matches are ambiguous too, though only separate ones can all be replaced.
  const stride = all ? oldText.length : 1;
  for (let at = text.indexOf(oldText); at >= 0; at = text.indexOf(oldText, at + stride)) {
    if (starts.push(at) > 9 && !all) break;
    limitPlaces(starts.length);
  }
  if (starts.length === 0) return undefined;
  if (starts.length > 1 && !all) throw ambiguous(starts.map((start) => lineAt(text, start)));
  return { splices: starts.map((start) => ({ start, end: start + oldText.length, text: newText })) };
}

function limitPlaces(count: number): void {
  if (count > MOST_PLACES) throw new UserError('edit', 'old_string fits over 100,000 places. Use a shell command.');
}

function ambiguous(lines: number[]): UserError {
  const advice = 'Quote more of the surrounding text to pick one, or set replace_all to change them all.';
  return new UserError('edit', `old_string fits more than one place (${nameLines(lines)}). ${advice}`);
}

function inexactPlan(text: string, { oldText, newText, all }: Replacement): Plan {
  const sheet = createSheet(text);
  const [quoted, wanted] = [oldText.split('\n'), newText.split('\n')];
  const places = sheet.findLoose(quoted);
  if (places.length > 1 && !all) throw ambiguous(places.map(({ from }) => from + 1));
  limitPlaces(places.length);
  if (places.length > 0) {
    const splices = separate(places).map((rows) => looseSplice(sheet, rows, quoted, wanted));
    return { splices, note: `old_string ${LOOSE_NOTE}.` };
  }

  // Search results have line numbers. They are dropped only where they name the very line that matches.
  const number = Number(LINE_NUMBER.exec(oldText)?.[1]);
  const unnumbered = (lines: string[]): string[] => lines.map((line) => line.replace(LINE_NUMBER, ''));
  const named = number ? sheet.findLoose(unnumbered(quoted)).find(({ from }) => from + 1 === number) : undefined;
  if (named) {
    const splices = [looseSplice(sheet, named, unnumbered(quoted), unnumbered(wanted))];
    return { splices, note: 'Line numbers are not part of the file, so they were left out.' };
  }

  if (oldText.includes(SECRET_MASK)) {
    throw new UserError('secret', `${SECRET_MASK} is not what the file holds. Quote only the text beside it.`);
  }
  const present = newText.trim().length > 8 && !oldText.includes(newText) ? text.indexOf(newText) : -1;
  const hint = present < 0 ? '' : `, but new_string already is, at line ${lineAt(text, present)}`;
  throw new UserError('edit', `old_string is not in the file${hint}. ${describeNearest(sheet.lines, quoted)}`);
}

function separate(places: Rows[]): Rows[] {
  const kept: Rows[] = [];
  for (const place of places) if (place.from >= (kept.at(-1)?.to ?? 0)) kept.push(place);
  return kept;
}

function looseSplice(sheet: Sheet, rows: Rows, quoted: string[], wanted: string[]): Splice {
  const lines = reindent(sheet.lines.slice(rows.from, rows.to), quoted, wanted);
  const end = sheet.offsetOf(rows.to);
  const takesLineBreak = lines.length === 0 && rows.to < sheet.lines.length;
  return { start: sheet.offsetOf(rows.from), end: takesLineBreak ? end : end - 1, text: lines.join('\n') };
}
