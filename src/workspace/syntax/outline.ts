import { definitionsOf } from './definitions.ts';

/** `12 name` for each definition, indented. Where `room` characters are too few, the deepest ones go first. */
export function outlineOf(path: string, text: string, room: number): string {
  let line = 1;
  let lineEnd = text.indexOf('\n');
  const definitions = definitionsOf(path, text);
  const depths = [...new Set(definitions.map(({ depth }) => depth))].sort((a, b) => a - b);
  let entries = definitions.map(({ name, offset, depth }) => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) lineEnd = text.indexOf('\n', lineEnd + 1);
    return { depth, label: `${' '.repeat(depths.indexOf(depth))}${line} ${name}` };
  });
  const size = (kept: typeof entries): number => kept.reduce((sum, { label }) => sum + label.length + 1, 0);
  for (const deepest of depths.slice(1).reverse()) {
    const shallower = entries.filter(({ depth }) => depth < deepest);
    // A file that is one large class would be left with a single line.
    if (size(entries) <= room || size(shallower) < room / 10) break;
    entries = shallower;
  }
  const stride = Math.ceil(size(entries) / room);
  const labels = entries.filter((_, index) => index % stride === 0).map(({ label }) => label);
  const isPartial = labels.length < definitions.length;
  const heading = `[Outline, by line${isPartial ? `; ${labels.length} of ${definitions.length} definitions` : ''}:]`;
  return labels.length > 1 ? [heading, ...labels].join('\n') : '';
}
