/** Text that may stand between single quotes in a POSIX shell. */
export const inSingleQuotes = (text: string): string => text.replaceAll("'", "'\\''");

/** One word to the shell, whatever it holds. */
export const shellQuote = (word: string): string => `'${inSingleQuotes(word)}'`;
