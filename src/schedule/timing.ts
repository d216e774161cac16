// When a schedule runs. Loading this costs croner and Intl, so a tick with nothing due never does.
import { Cron } from 'croner';
import * as v from 'valibot';
import type { Flags } from '../command/command.ts';
import { UserError } from '../host/errors.ts';
import { readDate, readDays, readTime } from './words.ts';

const text = v.string();
const timezone = v.pipe(
  text,
  v.transform((typed) => readZone(typed)),
);

export const TimingSchema = v.variant('kind', [
  v.object({ kind: v.literal('cron'), timezone, cron: text }),
  v.object({ kind: v.literal('weekly'), timezone, at: text, days: text }),
  v.object({ kind: v.literal('interval'), timezone, at: text, everyDays: v.number(), startDate: text }),
]);

export type Timing = v.InferOutput<typeof TimingSchema>;

const DAY_MS = 86_400_000;
const LONGEST_INTERVAL = 3660;
const EVERY_DAY = readDays('daily');
const KINDS = '--cron "0 7 * * 1-5", --at 09:00 --days monday,friday, or --every-days 14 --at 08:30';

function readZone(typed: string | undefined): string {
  try {
    // A computer with no zone set runs on UTC.
    const zone = new Intl.DateTimeFormat('en', { timeZone: typed?.trim() }).resolvedOptions().timeZone;
    return zone && zone !== 'Etc/Unknown' ? zone : 'UTC';
  } catch {
    throw new UserError('usage', `There is no time zone "${typed}". Give one such as Europe/Berlin or UTC.`);
  }
}

function readCron(typed: string): string {
  const cron = typed.trim().replace(/\s+/g, ' ');
  const verdict = Cron.validate(cron, { mode: '5-part', sloppyRanges: true });
  // croner would take text with a colon for a date.
  if (verdict.valid && !cron.includes(':')) return cron;
  const cause = verdict.valid || !verdict.field ? '' : ` (${verdict.message.replace(/^Cron\w*: |\.$/g, '')})`;
  const fix = 'Give minute, hour, day, month and weekday in quotes, such as "0 7 * * 1-5"';
  throw new UserError('usage', `"${typed}" is not a cron expression${cause}. ${fix}.`);
}

function readInterval(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= LONGEST_INTERVAL) return Number(typed);
  throw new UserError('usage', `--every-days must be a whole number from 1 to ${LONGEST_INTERVAL}, not "${typed}".`);
}

/** `2027-01-06 08:30` on the zone's clocks. */
export const localTime = (time: number, timeZone: string): string =>
  new Date(time).toLocaleString('sv-SE', { timeZone }).slice(0, 16);

function kindOf(flags: Flags, old: Timing | undefined): Timing['kind'] {
  const interval = flags['every-days'] ?? flags['start-date'];
  if ([flags.cron, flags.days, interval].filter(Boolean).length > 1 || (flags.cron && flags.at)) {
    throw new UserError('usage', `That is two kinds of schedule at once. Give exactly one of: ${KINDS}.`);
  }
  if (flags.cron) return 'cron';
  if (interval) return 'interval';
  if (flags.days || (flags.at && old?.kind !== 'interval')) return 'weekly';
  if (old) return old.kind;
  throw new UserError('usage', `Say when it runs, with one of: ${KINDS}.`);
}

function timingFrom(flags: Flags, old: Timing | undefined): Timing {
  const kind = kindOf(flags, old);
  const kept: Record<string, string | number | undefined> = { ...old };
  const part = (flag: string, example: string, otherwise: unknown): string => {
    const value = flags[flag] ?? otherwise;
    if (value === undefined)
      throw new UserError('usage', `--${flag} is missing. Add one such as --${flag} ${example}.`);
    return String(value);
  };
  const timezone = readZone((flags.timezone as string | undefined) ?? old?.timezone);
  if (kind === 'cron') return { kind, timezone, cron: readCron(String(flags.cron ?? kept.cron)) };
  const at = readTime(part('at', '09:00', kept.at));
  if (kind === 'weekly') return { kind, timezone, at, days: readDays(String(flags.days ?? kept.days ?? EVERY_DAY)) };
  const everyDays = readInterval(part('every-days', '14', kept.everyDays));
  const start = flags['start-date'] ?? kept.startDate;
  const first = (): number => nextTime({ kind: 'weekly', timezone, at, days: EVERY_DAY }, Date.now()) ?? 0;
  const startDate = readDate(String(start ?? localTime(first(), timezone).slice(0, 10)));
  return { kind, timezone, at, everyDays, startDate };
}

/** The flags, over what still applies of the old timing. */
export function readTiming(flags: Flags, old?: Timing): Timing {
  const timing = timingFrom(flags, old);
  if (nextTime(timing, Date.now()) !== null) return timing;
  throw new UserError('usage', `"${describeTiming(timing)}" names a date that never comes. Check its day and month.`);
}

/** The first time later than `after`. Days are calendar days, so a clock change moves no run. */
export function nextTime(timing: Timing, after: number): number | null {
  const first = (pattern: string): number | null =>
    new Cron(pattern, { timezone: timing.timezone, sloppyRanges: true }).nextRun(new Date(after))?.getTime() ?? null;
  if (timing.kind === 'cron') return first(timing.cron);
  const clock = timing.at.split(':').map(Number).reverse().join(' ');
  if (timing.kind === 'weekly') return first(`${clock} * * ${timing.days}`);
  const start = Date.parse(timing.startDate);
  const period = timing.everyDays * DAY_MS;
  const passed = Math.max(0, Math.floor((after - 2 * DAY_MS - start) / period));
  for (let count = passed; count < passed + 5; count++) {
    const day = new Date(start + count * period);
    const time = first(`0 ${clock} ${day.getUTCDate()} ${day.getUTCMonth() + 1} * ${day.getUTCFullYear()}`);
    if (time !== null) return time;
  }
  return null;
}

export function describeTiming(timing: Timing): string {
  if (timing.kind === 'cron') return timing.cron;
  if (timing.kind === 'interval') return `every ${timing.everyDays}d at ${timing.at}`;
  const days = { [EVERY_DAY]: 'daily', [readDays('weekdays')]: 'weekdays' }[timing.days] ?? timing.days;
  return `${days} at ${timing.at}`;
}
