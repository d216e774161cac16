// Options, medians and tables for the scripts that measure.

export function fail(message) {
  console.error(message);
  process.exit(2);
}

/** The names in a comma-separated option; all known ones when it was not given. */
export function chosenNames(flags, flag, known) {
  const names = flags[flag]?.split(',') ?? known;
  for (const name of names) if (!known.includes(name)) fail(`--${flag}: "${name}" is not one of: ${known.join(', ')}`);
  return names;
}

export function chosenCount(flags, flag) {
  if (flags[flag] === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(flags[flag])) fail(`--${flag} needs a positive whole number`);
  return Number(flags[flag]);
}

export function quantile(values, q) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * q;
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

export const median = (values) => quantile(values, 0.5);

const cellText = (value) => (typeof value === 'number' ? String(+value.toFixed(value < 100 ? 1 : 0)) : (value ?? '-'));

/** A Markdown table that also lines up as plain text. The first row is the heading. */
export function table(rows) {
  const [heading, ...body] = rows.map((row) => row.map(cellText));
  const widths = heading.map((_, i) => Math.max(...[heading, ...body].map((row) => row[i].length)));
  const pad = (cell, i) => (i ? cell.padStart(widths[i]) : cell.padEnd(widths[i]));
  const rule = widths.map((width) => '-'.repeat(width));
  return [heading, rule, ...body].map((row) => `| ${row.map(pad).join(' | ')} |\n`).join('');
}
