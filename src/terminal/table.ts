import { style } from './style.ts';
import { padEnd, padStart, truncate, widthOf, wrap } from './width.ts';

type TableOptions = {
  /** Shown dimmed above the rows. */
  head?: string[];
  /** The numbers, from 0, of the columns that are aligned to the right. */
  right?: number[];
  /** A cell that is too wide continues on the next line instead of being cut. */
  wrap?: boolean;
  indent?: number;
  /** Default: the terminal's width. A pipe has no limit. */
  columns?: number;
};

const GAP = '  ';
const NARROWEST = 4;

/** The width of each column. Where room is short, the widest ones give way first. */
export function columnWidths(rows: string[][], columns: number): number[] {
  const wanted: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) wanted[index] = Math.max(wanted[index] ?? 0, widthOf(cell));
  }
  let room = columns - GAP.length * (wanted.length - 1);
  const widths = [...wanted];
  for (const [done, [index, width]] of [...wanted.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    widths[index] = Math.min(width, Math.max(NARROWEST, Math.floor(room / (wanted.length - done))));
    room -= widths[index];
  }
  return widths;
}

/** The lines of one row. */
export function tableRow(cells: string[], widths: number[], options: TableOptions): string[] {
  const fitted = widths.map((width, index) => {
    const cell = cells[index] ?? '';
    return options.wrap ? wrap(cell, width) : [truncate(cell, width)];
  });
  const height = Math.max(...fitted.map((lines) => lines.length));
  return Array.from({ length: height }, (_, line) =>
    widths
      .map((width, index) => (options.right?.includes(index) ? padStart : padEnd)(fitted[index]?.[line] ?? '', width))
      .join(GAP)
      .trimEnd(),
  );
}

/** Aligned columns, without a final newline. Cells may be coloured; make untrusted ones `inertLine` first. */
export function table(rows: string[][], options: TableOptions = {}): string {
  const { head, indent = 0, columns = process.stdout.columns || Number.POSITIVE_INFINITY } = options;
  const all = head ? [head.map((cell) => style.dim(cell)), ...rows] : rows;
  const widths = columnWidths(all, columns - indent);
  return all
    .flatMap((row) => tableRow(row, widths, options))
    .map((line) => line && ' '.repeat(indent) + line)
    .join('\n');
}
