// A word of a command is a string. Two private-use characters mark what the shell will fill in.

/** Stands for text that is known only at run time. */
export const UNKNOWN = '\uE000';
/** Stands before a wildcard that the shell will expand. */
export const GLOB = '\uE001';

export const isUnknown = (word: string): boolean => word.includes(UNKNOWN);
export const isGlob = (word: string): boolean => word.includes(GLOB);
/** `*` could match a file named `--output=x`. */
export const couldBecomeOption = (word: string): boolean => /^(-[^=]*)?\uE001/.test(word);
/** The text with its wildcards live, as if it had been typed without quotes. */
export const asGlob = (text: string): string => text.replace(/(?<!\uE001)[*?[]/g, `${GLOB}$&`);
export const withoutGlobMarks = (word: string): string => word.replaceAll(GLOB, '');
export const readable = (text: string): string => withoutGlobMarks(text).replaceAll(UNKNOWN, '…');

/** `/usr/bin/Git.exe` is `git`. */
export const programName = (word: string): string =>
  word
    .slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, '');
