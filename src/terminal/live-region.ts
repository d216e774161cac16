import { createLogUpdate } from 'log-update';
import { expandTabs, truncate, widthOf } from './width.ts';

/** Counted from 0: `row` in the live lines, `column` in cells. */
export type Caret = { row: number; column: number };

type Frame = {
  /** Finished lines, each with its newline. They are written once, above the live ones, and never cut. */
  print?: string;
  /** One screen row each; what is too wide is cut. */
  live: string[];
  /** Default: below the live lines. */
  cursor?: Caret;
  hideCursor?: boolean;
};

type LiveRegion = {
  /** One write. Call it again on the stream's `resize`. */
  update(frame: Frame): void;
  /** Erases the live lines and leaves the cursor where they began, for whoever writes next. */
  clear(): void;
};

type Screen = { columns?: number; rows?: number; write(text: string): unknown };

const BEGIN_FRAME = '\x1b[?2026h\x1b[?25l';
const SHOW_CURSOR = '\x1b[?25h';
const END_FRAME = '\x1b[?2026l';
const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');
const down = (rows: number): string => (rows > 0 ? `\x1b[${rows}B` : '');

export const columnsOf = (screen: Screen): number => screen.columns || 80;

/** Rows that scroll off the top can no longer be erased, so only the last ones that fit, with the caret, are drawn. */
function fit({ live, cursor }: Frame, screen: Screen): { lines: string[]; caret: Caret } {
  const columns = columnsOf(screen);
  const height = Math.max(1, (screen.rows || 24) - 1);
  const top = Math.max(0, Math.min(live.length - height, cursor?.row ?? live.length));
  // log-update takes an empty line for the end of the frame.
  const lines = live.slice(top, top + height).map((line) => truncate(expandTabs(line), columns) || ' ');
  if (!cursor) return { lines, caret: { row: lines.length, column: 0 } };
  return { lines, caret: { row: cursor.row - top, column: Math.min(cursor.column, columns - 1) } };
}

/** How far the cursor is below the first live line, once the terminal has rewrapped them to a new width. */
function rowsAboveCaret(lines: string[], caret: Caret, columns: number): number {
  const above = lines.slice(0, caret.row).reduce((sum, line) => sum + (Math.ceil(widthOf(line) / columns) || 1), 0);
  // Some terminals leave the cursor's own line unwrapped. In doubt, a stale row is better than an erased one.
  const { TERM = '', TERM_PROGRAM = 'vscode' } = process.env;
  const wrapsCursorLine = /^(tmux|screen)/.test(TERM) || TERM_PROGRAM !== 'vscode';
  return above + (wrapsCursorLine ? Math.floor(caret.column / columns) : 0);
}

/** The one writer to a terminal while anything on it is being redrawn. */
export function createLiveRegion(screen: Screen): LiveRegion {
  let patch = '';
  let drawn = { ...fit({ live: [] }, screen), columns: screen.columns, rows: screen.rows };
  // log-update works out which lines changed. Its output is gathered here so that a frame is one write, and it is
  // told of no edge because the lines already fit.
  const sink = { columns: 1e6, rows: 1e6, write: (text: string) => (patch += text) };
  const redraw = createLogUpdate(sink as unknown as NodeJS.WritableStream, { showCursor: true });

  /** Takes the cursor to where log-update left it, or erases everything when that place is no longer known. */
  function rewind(): string {
    const { lines, caret, columns, rows } = drawn;
    if (lines.length === 0) return '';
    if (columns === screen.columns && rows === screen.rows) return `${down(lines.length - caret.row)}\r`;
    redraw.done();
    // From the second column, since tmux saves the screen to its history when it is erased from the top left corner.
    return `${up(rowsAboveCaret(lines, caret, columnsOf(screen)))}\x1b[2G\x1b[J\r\x1b[2K`;
  }

  function update(frame: Frame): void {
    const { lines, caret } = fit(frame, screen);
    const start = rewind();
    patch = '';
    if (frame.print || lines.length === 0) redraw.clear();
    const printed = patch + (frame.print ?? '');
    patch = '';
    if (lines.length > 0) redraw(`${lines.join('\n')}\n`);
    const moved = caret.row !== drawn.caret.row || caret.column !== drawn.caret.column;
    const changed = printed || patch || moved || start.includes('\x1b[J');
    drawn = { lines, caret, columns: screen.columns, rows: screen.rows };
    if (!changed) return;
    // Each changed row is erased first, and erasing to the end of a full row would take its last cell.
    const body = start + printed + patch.replaceAll('\x1b[K', '');
    const cursor = `${up(lines.length - caret.row)}\x1b[${caret.column + 1}G${frame.hideCursor ? '' : SHOW_CURSOR}`;
    screen.write(BEGIN_FRAME + body + cursor + END_FRAME);
  }

  return { update, clear: () => update({ live: [] }) };
}
