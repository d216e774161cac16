import { unstyled } from '../terminal/style.ts';
import { wrap } from '../terminal/width.ts';

/** Breaks long sentences between words. A line that is indented or has no full stop may be code or a command to copy. */
export function wrapSentences(text: string, columns: number): string {
  return text
    .split('\n')
    .flatMap((line) => (/^\S.*\.$/.test(unstyled(line)) ? wrap(line, columns) : line))
    .join('\n');
}

/** `a, b and 3 more`. */
export const someOf = (names: string[], most = 8): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
