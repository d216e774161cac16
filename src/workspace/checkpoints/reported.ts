// Another agent runs its own tools. What it reports of them tells its changes from the user's.
import type { Period } from './periods.ts';

/** `paths` are all that it can change, as `displayPath` gives them. Without them it can change anything. */
export type ReportedCall = Period & { paths?: string[] };

/** A report travels apart from the write that it tells of, and a formatter may follow the write. */
const SLACK_MS = 1000;
const MOST_NAMED = 10;

const isRelated = (a: string, b: string): boolean => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);

/** An agent that reported no call at all may be one that never does, so anything can be its doing. */
export const isReported = (calls: ReportedCall[], path: string, changedAt: number): boolean =>
  calls.length === 0 ||
  calls.some(
    ({ from, to, paths }) =>
      changedAt >= from - SLACK_MS &&
      changedAt <= to + SLACK_MS &&
      (paths?.some((named) => isRelated(named, path)) ?? true),
  );

export function unreportedNotice(paths: string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '';
  return `Undo will keep what changed outside the agent's calls, in ${paths.slice(0, MOST_NAMED).join(', ')}${more}.`;
}
