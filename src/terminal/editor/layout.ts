import { inert } from '../inert.ts';
import type { Caret } from '../live-region.ts';
import { style } from '../style.ts';
import { expandTabs, graphemes, truncate, widthOf } from '../width.ts';
import type { Draft } from './draft.ts';
import { type Fold, foldAt } from './folds.ts';

type Cell = { at: number; shown: string; width: number };
type Folded = Draft & { folds: Fold[] };

const widthOfRow = (row: Cell[]): number => row.reduce((sum, cell) => sum + cell.width, 0);

function cellsOf({ text, folds }: Folded, columns: number): Cell[][] {
  let at = 0;
  return text.split('\n').map((line) =>
    // The line's end is a cell too, since the caret can stand there.
    [...graphemes(line), '\n'].map((grapheme) => {
      const label = foldAt(folds, grapheme)?.label;
      const whole = label ? style.cyan(label) : expandTabs(inert(grapheme));
      const shown = grapheme === '\n' ? '' : truncate(whole, columns);
      const cell = { at, shown, width: widthOf(shown) };
      at += grapheme.length;
      return cell;
    }),
  );
}

/** Breaks after a space where there is one. A row may end in one more space, in the column kept for the caret. */
function wrapCells(line: Cell[], columns: number): Cell[][] {
  const rows: Cell[][] = [];
  let row: Cell[] = [];
  let used = 0;
  for (const cell of line) {
    while (used + cell.width > columns + (cell.shown === ' ' ? 1 : 0)) {
      const carried = row.splice(row.findLastIndex(({ shown }) => shown === ' ') + 1 || row.length);
      rows.push(row);
      row = carried;
      used = widthOfRow(row);
    }
    row.push(cell);
    used += cell.width;
  }
  return [...rows, row];
}

function arrange(draft: Folded, columns: number): { rows: Cell[][]; caret: Caret } {
  const room = Math.max(2, columns - 1);
  const rows = cellsOf(draft, room).flatMap((line) => wrapCells(line, room));
  const row = rows.findLastIndex(([first]) => first && first.at <= draft.caret);
  return { rows, caret: { row, column: widthOfRow(rows[row]?.filter(({ at }) => at < draft.caret) ?? []) } };
}

/** The draft as rows of at most `columns` cells, and where the caret is among them. */
export function layOut(draft: Folded, columns: number): { lines: string[]; caret: Caret } {
  const { rows, caret } = arrange(draft, columns);
  return { lines: rows.map((row) => row.map(({ shown }) => shown).join('')), caret };
}

/** The place one row above or below the caret. Undefined past the first or last row. */
export function placeInNextRow(draft: Folded, columns: number, step: 1 | -1): number | undefined {
  const { rows, caret } = arrange(draft, columns);
  let right = 0;
  const row = rows[caret.row + step];
  const under = row?.find(({ width }) => {
    right += width;
    return right > caret.column;
  });
  return (under ?? row?.at(-1))?.at;
}
