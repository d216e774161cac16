/** Text that may stand between single quotes in a POSIX shell. */
export const inSingleQuotes = (text: string): string => text.replaceAll("'", "'\\''");

/** One word to the shell, whatever it holds. */
export const shellQuote = (word: string): string => `'${inSingleQuotes(word)}'`;

const quoteIfNeeded = (word: string): string =>
  /^([\w@%+:,./-]+|-[\w@%+=:,./-]+)$/.test(word) ? word : shellQuote(word);

/** One argument is a command line as typed. Several have lost their quotes to the user's shell, and get them back. */
export const commandLineOf = (args: string[]): string => args.map(args.length === 1 ? String : quoteIfNeeded).join(' ');
