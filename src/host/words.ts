import { UserError } from './errors.ts';

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

/** A typed command line as its words. Quotes group them, and nothing is expanded. */
export function wordsOf(line: string): string[] {
  if (line.replace(WORD, '').trim()) throw new UserError('usage', 'The command has an unclosed quote. Close it.');
  return (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
