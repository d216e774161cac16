import { style } from '../style.ts';
import { hang, truncate } from '../width.ts';

const DRAWN = {
  user: `${style.bold(style.cyan('›'))} `,
  done: `${style.green('●')} `,
  failed: `${style.red('✘')} `,
  error: `${style.red('✘')} `,
  attention: `${style.yellow('▲')} `,
  thought: '',
  separator: style.dim(' · '),
};

/** Words that a screen reader can say. */
const SPOKEN: typeof DRAWN = {
  user: 'You: ',
  done: '',
  failed: 'Failed: ',
  error: 'Error: ',
  attention: '',
  thought: 'Thinking: ',
  separator: ', ',
};

/** How entries are laid out right now. Plain ones are never wrapped. */
export type Look = { plain: boolean; columns: number; marks: typeof DRAWN };

export const lookOf = (columns: number, plain = false): Look =>
  plain ? { plain, columns: Number.POSITIVE_INFINITY, marks: SPOKEN } : { plain, columns, marks: DRAWN };

export const INDENT = '  ';

export const indented = (text: string): string[] => text.split('\n').map((line) => line && INDENT + line);

export const marked = (mark: string, text: string, { plain, columns }: Look): string[] =>
  plain ? (mark + text).split('\n') : hang(mark, text, columns);

/** A glimpse of something longer, which is cut even in plain output. */
export const glimpse = (line: string, { columns }: Look): string =>
  truncate(line.slice(0, 1000).toWellFormed(), Math.min(columns, 200));
