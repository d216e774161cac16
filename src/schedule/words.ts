// Times, days and dates as people type them.
import { UserError } from '../host/errors.ts';

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const GROUPS: Record<string, string> = { weekday: 'mon-fri', weekend: 'sat-sun', daily: 'mon-sun', all: 'mon-sun' };
const NAMED_TIMES: Record<string, string> = { noon: '12:00', midnight: '00:00' };

/** As `HH:MM`. */
export function readTime(typed: string): string {
  const text = typed.trim().toLowerCase();
  const [, hours, minutes = '00', half] =
    /^(\d\d?)(?:[:.]?([0-5]\d)(?::00)?)?\s*(?:([ap])\.?(?:m\.?)?)?$/.exec(NAMED_TIMES[text] ?? text) ?? [];
  const hour = Number(hours);
  if (!(half ? hour >= 1 && hour <= 12 : hour <= 23)) {
    throw new UserError('usage', `--at must be a time of day such as 09:00, 9am or 5:30pm, not "${typed}".`);
  }
  return `${String(half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour).padStart(2, '0')}:${minutes}`;
}

function dayNumber(word: string): number {
  const starts = [word, word.replace(/(?<=..)s$/, '')];
  const day = word.length < 2 ? -1 : DAYS.findIndex((name) => starts.some((start) => name.startsWith(start)));
  if (day >= 0) return day;
  throw new UserError('usage', `"${word}" is not a day. Give --days such as monday,friday or Mon-Fri or weekends.`);
}

function daysIn(word: string): number[] {
  const group = word.replace(/s$/, '');
  const range = Object.hasOwn(GROUPS, group) ? String(GROUPS[group]) : word;
  const [first = 0, last = first] = range.split(/-(.*)/, 2).map(dayNumber);
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
}

/** As `mon,fri`, which a cron expression takes too. */
export function readDays(typed: string): string {
  const text = typed
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?[-–] ?| to /g, '-');
  const words = text.split(/[\s,;/&+.]+/).filter((word) => word && word !== 'and');
  const days = new Set((words.length > 0 ? words : [typed]).flatMap(daysIn));
  return [1, 2, 3, 4, 5, 6, 0].flatMap((day) => (days.has(day) ? DAYS[day]?.slice(0, 3) : [])).join(',');
}

/** As `YYYY-MM-DD`. */
export function readDate(typed: string): string {
  const [, year, month = '', day = ''] = /^(2\d{3})[-/.](\d\d?)[-/.](\d\d?)$/.exec(typed.trim()) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  if (year && new Date(date).toJSON()?.startsWith(date)) return date;
  throw new UserError('usage', `--start-date must be a date that exists, such as 2027-01-06, not "${typed}".`);
}
