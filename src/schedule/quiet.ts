// The span of time in which no schedule needs attention. It is all that most ticks read, however many schedules exist.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { personalFolder } from '../host/paths.ts';

export type Span = { from: number; until: number };

export const schedulesFolder = (): string => join(personalFolder(), 'schedules');
export const quietPath = (): string => join(schedulesFolder(), 'quiet.json');

export const isWithin = ({ from, until }: Span, time: number): boolean => from <= time && time < until;

export function isQuiet(now: number): boolean {
  try {
    return isWithin(JSON.parse(readFileSync(quietPath(), 'utf8')) as Span, now);
  } catch {
    // The schedules themselves say, and the file is written again.
    return false;
  }
}
