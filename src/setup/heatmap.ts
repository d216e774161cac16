// A year of activity: a column for each week, Monday at the top.
import { style } from '../terminal/style.ts';
import { dateOf } from '../workspace/stats.ts';

const WEEKS = 53;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const DAY_LABELS = ['Mon', '', 'Wed', '', 'Fri', '', 'Sun'];
const MARGIN = 5;
// Of the 256 colours, greens that show on both dark and light backgrounds.
const GREENS = [22, 28, 34, 40];

/** From no turns to the most. Without colour, the shade says it. */
const CELLS = style.isColorSupported
  ? [style.dim('·'), ...GREENS.map((green) => `\x1b[38;5;${green}m■\x1b[39m`)]
  : ['·', '░', '▒', '▓', '█'];

/** Quartiles of the active days, so that one long day does not flatten all the others. */
function createScale(counts: number[]): (count: number) => number {
  const sorted = counts.filter(Boolean).sort((a, b) => a - b);
  const rank = (count: number): number => (sorted.indexOf(count) + sorted.lastIndexOf(count) + 1) / 2;
  return (count) => (count ? Math.ceil((4 * rank(count)) / sorted.length) : 0);
}

/** Each name stands over the first week that ends in its month, if the next leaves it room. */
function monthLabels(mondays: number[], today: number, step: number): string {
  const months = mondays.map((monday) => dateOf(Math.min(monday + 6, today)).getUTCMonth());
  let line = '';
  for (const [week, month] of months.entries()) {
    const hasRoom = (months[week + Math.ceil(4 / step) - 1] ?? month) === month;
    if (month !== months[week - 1] && hasRoom) line = line.padEnd(week * step) + MONTHS[month];
  }
  return line;
}

/** A narrow terminal gets the latest weeks that fit. */
export function renderHeatmap(days: Map<number, number>, today: number, columns: number): string {
  const room = columns - MARGIN - 2;
  const step = room >= 2 * WEEKS ? 2 : 1;
  const weeks = Math.max(4, Math.min(WEEKS, room));
  const thisMonday = today - ((dateOf(today).getUTCDay() + 6) % 7);
  const mondays = Array.from({ length: weeks }, (_, week) => thisMonday - 7 * (weeks - 1 - week));
  const counts = DAY_LABELS.map((_, weekday) =>
    mondays.flatMap((monday) => (monday + weekday > today ? [] : (days.get(monday + weekday) ?? 0))),
  );
  const levelOf = createScale(counts.flat());
  const gap = ' '.repeat(step - 1);
  const rows = counts.map((row, weekday) => {
    const cells = row.map((count) => CELLS[levelOf(count)]);
    return style.dim(DAY_LABELS[weekday]?.padEnd(MARGIN)) + cells.join(gap);
  });
  const legend = `${style.dim('Less')} ${CELLS.join(gap)} ${style.dim('More')}`;
  const legendIndent = MARGIN + (weeks - CELLS.length) * step - 'Less  More'.length;
  return [
    ' '.repeat(MARGIN) + style.dim(monthLabels(mondays, today, step)),
    ...rows,
    ' '.repeat(Math.max(0, legendIndent)) + legend,
  ].join('\n');
}
