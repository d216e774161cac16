import { lineAt } from '../../editing/hunks.ts';
import { maskOutput } from '../../host/secrets.ts';
import { languageOf } from './language.ts';
import type { Problem } from './problem.ts';

const LARGEST_TEXT = 2 ** 20;
const WIDEST_LINE = 160;

/** The first syntax error, if the file's language is known. Each checker loads when its language first comes up. */
async function firstProblem(path: string, text: string): Promise<Problem | undefined> {
  const language = languageOf(path);
  if (!language || language === 'markdown' || text.length > LARGEST_TEXT) return undefined;
  try {
    if (language === 'json') return await (await import('./json.ts')).jsonProblem(path, text);
    if (language === 'python') return (await import('./python.ts')).pythonProblem(text);
    if (language === 'javascript' || language === 'typescript') {
      return await (await import('./script.ts')).scriptProblem(path, text, language === 'typescript');
    }
    return (await import('./braced.ts')).bracedProblem(language, text);
  } catch {
    // A checker can give up, as on nesting deeper than the stack. That says nothing about the file.
    return undefined;
  }
}

/** A note for the model when a change broke the file. `before` is empty for a new file. */
export async function syntaxNote(
  file: { path: string; name: string },
  before: string,
  after: string,
): Promise<string | undefined> {
  const problem = await firstProblem(file.path, after);
  if (!problem || before.length > LARGEST_TEXT) return undefined;
  const old = await firstProblem(file.path, before);
  if (old && !comesFirst(problem, old, before, after)) return undefined;
  const line = lineAt(after, problem.offset);
  const source = maskOutput(after.split('\n', line).at(-1) ?? '').trim();
  const quote = source && source.length <= WIDEST_LINE ? `\n${line}:${source}` : '';
  return `This change left a syntax error in ${file.name}, line ${line}: ${problem.message}.${quote}`;
}

/** In a file that was broken already, an error is new only if it lies in the change, and the old one below that. */
function comesFirst(problem: Problem, old: Problem, before: string, after: string): boolean {
  const untouchedEnd = before.slice(old.offset);
  const isOldBelow = untouchedEnd.trim() !== '' && after.endsWith(untouchedEnd);
  return isOldBelow && problem.offset < after.length - untouchedEnd.length;
}
