// Schedules live in the personal folder, one folder each. A project could come with a clone, so it supplies none.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Flags } from '../command/command.ts';
import { UserError } from '../host/errors.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { smallFile } from '../host/lenient-read.ts';
import { withLock } from '../host/lock.ts';
import { parseRecord } from '../workspace/records.ts';
import { quietPath, type Span, schedulesFolder } from './quiet.ts';
import { nextTime, type Timing, TimingSchema } from './timing.ts';

export type Schedule = {
  name: string;
  goal: string;
  folder: string;
  timing: Timing;
  /** Those of `run`. */
  flags: Flags;
  environment: Record<string, string>;
  paused: boolean;
  /** Null while paused. */
  next: number | null;
  plannedAt: number;
};

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;
/** A clock that goes back further was wrong before. Less than this must not repeat a run. */
const CORRECTION_MS = 3 * 3_600_000;

const ScheduleSchema = v.object({
  goal: v.string(),
  folder: v.string(),
  timing: TimingSchema,
  flags: v.record(v.string(), v.union([v.string(), v.boolean()])),
  environment: v.record(v.string(), v.string()),
  paused: v.boolean(),
  next: v.nullable(v.number()),
  plannedAt: v.number(),
});

export const folderOf = (name: string): string => join(schedulesFolder(), name);
const pathOf = (name: string): string => join(folderOf(name), 'schedule.json');

export const isStored = (name: string): boolean => existsSync(pathOf(name));
export const storedNames = (): string[] =>
  existsSync(schedulesFolder()) ? readdirSync(schedulesFolder()).filter(isStored).sort() : [];

/** In lower case, since some file systems would not tell two spellings apart. */
export function readName(typed: string): string {
  const name = typed.trim().toLowerCase().normalize();
  if (NAME.test(name)) return name;
  throw new UserError('usage', `"${typed}" cannot name a schedule. Use up to 64 letters, digits, - and _.`);
}

export function storedName(typed: string | undefined): string {
  if (!typed) throw new UserError('usage', 'Name the schedule. `devstation schedule list` shows them.');
  const name = readName(typed);
  if (isStored(name)) return name;
  throw new UserError('unknown-schedule', `There is no schedule "${name}". See \`devstation schedule list\`.`);
}

export function readSchedule(name: string): Schedule {
  const stored = parseRecord(ScheduleSchema, smallFile(pathOf(name)));
  if (stored) return { ...stored, name };
  const fix = `Run \`devstation schedule remove ${name}\` and add it again`;
  throw new UserError('damaged', `${pathOf(name)} cannot be read as a schedule. ${fix}.`);
}

/** One that cannot be read hides no other. */
export function readSchedules(onDamaged?: (error: unknown) => void): Schedule[] {
  return storedNames().flatMap((name) => {
    try {
      return readSchedule(name);
    } catch (error) {
      onDamaged?.(error);
      return [];
    }
  });
}

/** Stores it with its next time counted from `now`, so all the times before that are spent. */
export function planAndSave(schedule: Omit<Schedule, 'next' | 'plannedAt'>, now = Date.now()): Schedule {
  return save({ ...schedule, next: schedule.paused ? null : nextTime(schedule.timing, now), plannedAt: now });
}

export function save(schedule: Schedule): Schedule {
  writeJsonFile(pathOf(schedule.name), schedule);
  return schedule;
}

export const quietSpan = ({ next, plannedAt }: Schedule): Span =>
  next === null ? { from: 0, until: Number.MAX_SAFE_INTEGER } : { from: plannedAt - CORRECTION_MS, until: next };

/** Every change goes through here. The quiet span goes first, so that a kill halfway cannot hide a due run. */
export function changeSchedules<Result>(change: () => Result): Promise<Result> {
  mkdirSync(schedulesFolder(), { recursive: true, mode: 0o700 });
  return withLock(schedulesFolder(), async () => {
    rmSync(quietPath(), { force: true });
    const result = change();
    const spans = readSchedules().map(quietSpan);
    writeJsonFile(quietPath(), {
      from: Math.max(0, ...spans.map(({ from }) => from)),
      until: Math.min(Number.MAX_SAFE_INTEGER, ...spans.map(({ until }) => until)),
    } satisfies Span);
    return result;
  });
}
