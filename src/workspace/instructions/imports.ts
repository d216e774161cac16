import { statSync } from 'node:fs';
import { attempt } from '../../host/attempt.ts';
import { realPath } from '../../host/real-path.ts';
import { splitAtFences } from '../knowledge/fences.ts';

const CODE_OR_COMMENT = /(?<!`)(`{1,3})(?!`)[^\n]{1,2000}?(?<!`)\1(?!`)|<!--(?:(?!<!--).)*?-->/gs;
const IMPORT = /(?<=^|[\s(*])@((?:\\ |\S){1,1000})/g;

/** The words after an `@` that stand outside code and comments. */
export function importsIn(markdown: string): string[] {
  const prose = splitAtFences(markdown).flatMap(({ text, fence }) => (fence ? [] : text.replace(CODE_OR_COMMENT, ' ')));
  return [...new Set([...prose.join('\n').matchAll(IMPORT)].map(([, word = '']) => word.replaceAll('\\ ', ' ')))];
}

const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) === true;

/** Only a file that exists counts, so `@alice` and `@types/node` stay words. A sentence may go on right after it. */
export function resolveImport(folder: string, word: string): string | undefined {
  return [word, word.replace(/#.*|[.,;:!?)*]+$/, '')].map((path) => realPath(folder, path)).find(isFile);
}
