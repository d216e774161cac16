// The lines at the bottom of the session: waiting messages, the rule, the draft, and the menu or a hint.
import { layOut } from '../terminal/editor/layout.ts';
import { inertLine } from '../terminal/inert.ts';
import type { Caret } from '../terminal/live-region.ts';
import { style } from '../terminal/style.ts';
import { padEnd, truncate, widthOf } from '../terminal/width.ts';
import type { Menu } from './menu.ts';
import type { Prompt } from './prompt.ts';
import { renderRule, type Standing } from './rule.ts';

export type Waiting = { text: string; steers: boolean };
type FooterState = Prompt & { standing: Standing; working: boolean; waiting: Waiting[]; hint?: string };

export const MARK_WIDTH = 2;
const MENU_ROWS = 10;
const WAITING_SHOWN = 3;
const IDLE_HINTS = ['Say what to do', '/ commands', '@ files', '! shell', 'Shift+Tab modes', 'Ctrl-J new line'];
const WORKING_HINTS = ['Esc stops', 'Enter steers', 'Tab queues'];

/** As many of the hints as fit. */
function hints(all: string[], columns: number): string {
  const fitting = all.filter((_, index) => all.slice(0, index + 1).join(' · ').length <= columns - MARK_WIDTH);
  return style.dim(fitting.join(' · '));
}

/** The first row of a window of `height` rows that holds `row`. */
const windowStart = (row: number, rows: number, height: number): number =>
  Math.max(0, Math.min(row - Math.floor(height / 2), rows - height));

function renderMenu({ entries, selected, tall }: Menu, columns: number, rows: number): string[] {
  const room = tall ? rows : Math.min(rows, MENU_ROWS);
  const height = entries.length > room ? Math.max(1, room - 1) : room;
  const top = windowStart(selected ?? 0, entries.length, height);
  const widest = entries.reduce((most, { label }) => Math.max(most, widthOf(label)), 0);
  const labelWidth = Math.min(widest, Math.floor(columns * 0.4));
  const lines = entries.slice(top, top + height).map(({ label, summary }, index) => {
    const name = summary ? padEnd(truncate(inertLine(label), labelWidth), labelWidth) : inertLine(label);
    const about = inertLine(summary ?? '');
    return top + index === selected
      ? `${style.cyan(`▸ ${style.bold(name)}`)}  ${about}`
      : `  ${name}  ${style.dim(about)}`;
  });
  const hidden = entries.length - lines.length;
  return hidden > 0 ? [...lines, style.dim(`  ↑↓ ${hidden} more`)] : lines;
}

function renderWaiting(waiting: Waiting[]): string[] {
  const lines = waiting
    .slice(0, WAITING_SHOWN)
    .map(({ text, steers }) => `${steers ? 'next step' : 'queued'} › ${inertLine(text.slice(0, 300))}`);
  if (waiting.length > WAITING_SHOWN) lines.push(`and ${waiting.length - WAITING_SHOWN} more`);
  return lines.map((line) => style.dim(`  ${line}`));
}

function renderHint({ editor, hint, working }: FooterState, columns: number): string | undefined {
  const { search, text } = editor;
  if (search) return `${style.dim(search.failed ? 'not in history:' : 'search history:')} ${inertLine(search.query)}`;
  if (hint) return style.dim(hint);
  if (text.startsWith('!')) return style.dim('Runs in your shell; the model sees the output');
  return working && text ? hints(WORKING_HINTS, columns) : undefined;
}

export function renderFooter(state: FooterState, columns: number, rows: number): { lines: string[]; cursor: Caret } {
  const { editor, menu, standing, working } = state;
  const above = [...renderWaiting(state.waiting), renderRule(standing, columns)];
  const { lines, caret } = layOut(editor, columns - MARK_WIDTH);
  if (!editor.text && !editor.search) lines[0] = hints(working ? WORKING_HINTS : IDLE_HINTS, columns);

  // A running turn keeps half of the screen.
  const room = Math.max(2, (working ? Math.ceil(rows / 2) : rows - 2) - above.length);
  const height = Math.max(1, menu ? Math.floor(room / 2) : room - 1);
  const top = windowStart(caret.row, lines.length, height);
  const mark = style.bold((editor.text.startsWith('!') ? style.yellow : style.cyan)('› '));
  const draft = lines.slice(top, top + height).map((line, index, shown) => {
    if (index === 0) return (top > 0 ? style.dim('↑ ') : mark) + line;
    return (index === shown.length - 1 && top + height < lines.length ? style.dim('↓ ') : '  ') + line;
  });

  const hint = renderHint(state, columns);
  const below = menu ? renderMenu(menu, columns, room - draft.length) : hint ? [`  ${hint}`] : [];
  return {
    lines: [...above, ...draft, ...below],
    cursor: { row: above.length + caret.row - top, column: MARK_WIDTH + caret.column },
  };
}
