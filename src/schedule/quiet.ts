// The span of time in which no schedule needs attention. It is all that most ticks read, however many schedules exist.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { personalFolder } from '../host/paths.ts';

export type Span = { from: number; until: number };

export const schedulesFolder = (home = personalFolder()): string => join(home, 'schedules');
export const quietPath = (home?: string): string => join(schedulesFolder(home), 'quiet.json');

export const isWithin = ({ from, until }: Span, time: number): boolean => from <= time && time < until;

/** Whether this command line is a tick that has nothing to do. */
export function isIdleTick([command, action, home]: string[]): boolean {
  if (command !== 'schedule' || action !== 'tick') return false;
  try {
    return isWithin(JSON.parse(readFileSync(quietPath(home), 'utf8')) as Span, Date.now());
  } catch {
    // The schedules themselves say, and the file is written again.
    return false;
  }
}
