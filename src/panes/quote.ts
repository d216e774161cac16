import { shellQuote } from '../host/shell-quote.ts';

/** Words that a POSIX shell reads back exactly as they are. */
export const quoted = (...words: string[]): string => words.map(shellQuote).join(' ');
