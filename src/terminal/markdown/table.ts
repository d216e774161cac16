import { style } from '../style.ts';
import { columnWidths, tableRow } from '../table.ts';
import { renderInline } from './inline.ts';

/** Rows wait until this many can be measured together. A longer table's columns may widen between batches. */
const BATCH = 50;

export type MarkdownTable = {
  /** Returns the lines that are now final. */
  add(row: string, columns: number): string[];
  /** The lines of the rows that still wait. */
  waiting(columns: number): string[];
};

function cellsOf(row: string): string[] {
  const inner = row.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** Undefined unless `divider` is the line of dashes that makes `head` the start of a table. */
export function startTable(head: string, divider: string, plain: boolean): MarkdownTable | undefined {
  const alignments = cellsOf(divider);
  const titles = cellsOf(head);
  const isDivider = divider.includes('|') && alignments.every((cell) => /^:?-+:?$/.test(cell));
  if (!isDivider || titles.length !== alignments.length) return undefined;
  const right = alignments.flatMap((cell, index) => (/^-+:$/.test(cell) ? [index] : []));
  let rows = [titles.map((title) => style.bold(renderInline(title)))];
  let printedWidths: number[] | undefined;

  function layOut(columns: number): { lines: string[]; widths: number[] } {
    const widths = columnWidths([...rows, printedWidths?.map((width) => ' '.repeat(width)) ?? []], columns);
    const lines = rows.map((row) => tableRow(row, widths, { wrap: true, right }));
    if (!printedWidths && !plain) lines[0]?.push(style.dim(widths.map((width) => '─'.repeat(width)).join('  ')));
    return { lines: lines.flat(), widths };
  }

  return {
    add(row, columns) {
      const cells = cellsOf(row);
      // Surplus cells, as from a bare `|` in code, stay in the last column instead of being dropped.
      cells.push(cells.splice(titles.length - 1).join(' | '));
      rows.push(cells.map((cell) => renderInline(cell)));
      if (rows.length < BATCH) return [];
      const { lines, widths } = layOut(columns);
      printedWidths = widths;
      rows = [];
      return lines;
    },
    waiting: (columns) => layOut(columns).lines,
  };
}
