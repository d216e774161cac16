import { UserError } from '../../host/errors.ts';
import { maskOutput } from '../../host/secrets.ts';
import { definitionsOf } from '../syntax/definitions.ts';
import { discard } from './folder.ts';
import { parseQuestion, type Wanted } from './question.ts';
import { type Ranked, rank } from './rank.ts';
import { DamagedSegment } from './segment.ts';
import { readSource } from './sources.ts';
import { termsOf } from './terms.ts';
import { type UpdateRequest, withIndex } from './update.ts';

const MOST_FILES = 8;
const LINES_SHOWN = 3;
const WIDEST_LINE = 160;
const TEST_FILE = /(^|\/)(tests?|__tests__|specs?|testdata|fixtures)\/|[._](test|spec)\.\w+$|(^|\/)test_/i;
const TEST_WEIGHT = 0.7;

/** A file, by its path from the root, with the range of its best chunk and the most telling lines of that. */
export type Match = { path: string; first: number; last: number; lines: { line: number; text: string }[] };

/** `ms` is the time that the query took, after the update. */
type Answer = { matches: Match[]; wasDamaged: boolean; ms: number };

/** Updates the index and asks it. `fits` narrows the files, by their paths from the root. */
export async function searchIndex(
  request: UpdateRequest,
  question: string,
  fits?: (path: string) => boolean,
): Promise<Answer> {
  const wanted = parseQuestion(question);
  if (wanted.length === 0)
    throw new UserError('arguments', 'The query holds no words. Ask in words, or name a symbol.');
  try {
    const { ranked, wasDamaged, start } = await withIndex(request, ({ parts, wasDamaged }) => ({
      start: performance.now(),
      ranked: rank(parts, wanted),
      wasDamaged,
    }));
    const best = choose(fits ? ranked.filter(({ path }) => fits(path)) : ranked, question);
    const matches = await Promise.all(best.map((file) => excerpt(request.workspace.root, file, wanted)));
    return { matches: matches.filter(({ lines }) => lines.length > 0), wasDamaged, ms: performance.now() - start };
  } catch (error) {
    if (!(error instanceof DamagedSegment) || request.rebuild) throw error;
    discard(error.message);
    return { ...(await searchIndex({ ...request, rebuild: true }, question, fits)), wasDamaged: true };
  }
}

/** Tests repeat the words of the code that they test, so they step back unless the question is about them. */
function choose(ranked: Ranked[], question: string): Ranked[] {
  const byScore = (a: Ranked, b: Ranked): number => b.score - a.score || (a.path < b.path ? -1 : 1);
  const cutoff =
    (Float64Array.from(ranked, ({ score }) => score)
      .sort()
      .at(-MOST_FILES) ?? 0) * TEST_WEIGHT;
  const wantsTests = /\b(test|spec\b|fixture)/i.test(question);
  return ranked
    .filter(({ score }) => score >= cutoff)
    .map((file) => (!wantsTests && TEST_FILE.test(file.path) ? { ...file, score: file.score * TEST_WEIGHT } : file))
    .sort(byScore)
    .slice(0, MOST_FILES);
}

/** The text comes from the file as it is now. The index only says where to look. */
async function excerpt(root: string, { path, first, last }: Ranked, wanted: Wanted[]): Promise<Match> {
  const start = first || 1;
  const chunk = (await readSource(root, path)).split('\n', last || LINES_SHOWN).slice(start - 1);
  const lines = chunk
    .map((whole, at) => {
      // Keys are masked before the cut, which could split one.
      const text = maskOutput(whole).trim();
      const terms = new Set(termsOf(text));
      const worth = wanted.reduce((sum, { term, weight }) => sum + (terms.has(term) ? weight : 0), 0);
      return { line: start + at, text, worth };
    })
    .filter(({ text }) => text);
  const joined = chunk.join('\n');
  const [definition] = definitionsOf(path, joined);
  const heading = definition && start + joined.slice(0, definition.offset).split('\n').length - 1;
  const shown = lines
    .filter(({ line, worth }) => worth > 0 || line === heading || first === 0)
    .sort((a, b) => Number(b.line === heading) - Number(a.line === heading) || b.worth - a.worth)
    .slice(0, LINES_SHOWN)
    .sort((a, b) => a.line - b.line)
    .map(({ line, text }) => ({
      line,
      text: text.length > WIDEST_LINE ? `${text.slice(0, WIDEST_LINE).toWellFormed()}…` : text,
    }));
  return { path, first: start, last: start + chunk.length - 1, lines: shown };
}
