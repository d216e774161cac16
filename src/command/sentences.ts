import { unstyled } from '../terminal/style.ts';
import { wrap } from '../terminal/width.ts';

/** Breaks long sentences between words. A line that is indented or has no full stop may be code or a command to copy. */
export function wrapSentences(text: string, columns: number): string {
  return text
    .split('\n')
    .flatMap((line) => (/^\S.*\.$/.test(unstyled(line)) ? wrap(line, columns) : line))
    .join('\n');
}
