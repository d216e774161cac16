import { diffArrays } from 'diff';

const PATIENCE_MS = 1_000;

/** For each new line, the old line that it repeats, else the one that it replaces, else the one before it. */
export function alignLines(before: string[], after: string[]): number[] {
  const parts = diffArrays(before, after, { timeout: PATIENCE_MS });
  if (!parts) return after.map((_, row) => Math.min(row, before.length - 1));
  const origins: number[] = [];
  let next = 0;
  let justRemoved = 0;
  for (const { added, removed, count } of parts) {
    for (let line = 0; line < count && !removed; line++) {
      origins.push(added ? Math.max(0, Math.min(next - justRemoved + line, next - 1)) : next + line);
    }
    if (!added) next += count;
    justRemoved = removed ? count : 0;
  }
  return origins;
}
