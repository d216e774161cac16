import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localTime, nextTime, readTiming } from '../../src/schedule/timing.ts';
import { readDays, readTime } from '../../src/schedule/words.ts';

function times(flags, from, count) {
  const timing = readTiming({ timezone: 'America/New_York', ...flags });
  let after = Date.parse(from);
  return Array.from({ length: count }, () => {
    // A tick comes a moment after the minute.
    after = Number(nextTime(timing, after)) + 1500;
    return new Date(after).toISOString().slice(5, 16);
  });
}

test('times and days are read as people type them', () => {
  const typed = ['9:00', '9am', '9 AM', '9.30 p.m.', '12am', '12pm', 'noon', '0830', '830', '23:59', '9', '09:00:00'];
  expect(typed.map(readTime).join(' ')).toBe('09:00 09:00 09:00 21:30 00:00 12:00 12:00 08:30 08:30 23:59 09:00 09:00');
  expect(
    ['Mon', 'FRIDAY, monday', 'Tues and Thurs', 'Mondays', 'Fri - Mon', 'weekends', 'we/su'].map(readDays),
  ).toEqual(['mon', 'mon,fri', 'tue,thu', 'mon', 'mon,fri,sat,sun', 'sat,sun', 'wed,sun']);
});

test.each([
  [{}, 'Say when'],
  [{ cron: '0 7 * * *', at: '9am' }, 'two kinds'],
  [{ at: '9am', days: 'mon', 'every-days': '2' }, 'two kinds'],
  [{ cron: '61 7 * * *' }, 'minute: 61'],
  [{ cron: '0 7 * *' }, 'not a cron expression. Give'],
  [{ cron: '* * * * * *' }, 'not a cron expression'],
  [{ cron: '@reboot' }, 'not a cron expression'],
  [{ cron: '2040-01-06T09:00:00' }, 'not a cron expression'],
  [{ cron: '0 0 30 2 *' }, 'never comes'],
  [{ at: '9am', timezone: 'Mars/Olympus' }, 'no time zone'],
  [{ at: '24:00' }, 'time of day'],
  [{ at: '13pm' }, 'time of day'],
  [{ at: '9am', days: 't' }, 'not a day'],
  [{ at: '9am', days: ',' }, 'not a day'],
  [{ days: 'mon' }, '--at is missing'],
  [{ at: '9am', 'start-date': '2027-01-06' }, '--every-days is missing'],
  [{ at: '9am', 'every-days': '0' }, 'whole number'],
  [{ at: '9am', 'every-days': '2', 'start-date': '2027-02-30' }, 'date that exists'],
])('%j is refused', (flags, message) => {
  expect(() => readTiming(flags)).toThrow(message);
});

test('the three kinds give their next times', () => {
  expect(times({ cron: '0 7 * * 1-5' }, '2027-01-08T00:00Z', 2)).toEqual(['01-08T12:00', '01-11T12:00']);
  expect(times({ cron: '@daily' }, '2027-01-08T00:00Z', 1)).toEqual(['01-08T05:00']);
  expect(times({ at: '9', days: 'mon,sun' }, '2027-01-05T00:00Z', 2)).toEqual(['01-10T14:00', '01-11T14:00']);
  const fortnightly = { at: '8:30', 'every-days': '14', 'start-date': '2027-01-06' };
  expect(times(fortnightly, '2026-01-01T00:00Z', 2)).toEqual(['01-06T13:30', '01-20T13:30']);
  expect(times(fortnightly, '2027-03-01T00:00Z', 2)).toEqual(['03-03T13:30', '03-17T12:30']);
});

test.each([{}, { 'every-days': '1', 'start-date': '2026-01-01' }])(
  'a clock change loses and repeats no run: %j',
  (kind) => {
    const spring = times({ at: '2:30', ...kind }, '2026-03-07T00:00Z', 3);
    expect(spring).toEqual(['03-07T07:30', '03-08T07:00', '03-09T06:30']);
    expect(times({ at: '1:30', ...kind }, '2026-11-01T00:00Z', 2)).toEqual(['11-01T05:30', '11-02T06:30']);
    expect(times({ at: '1:30', ...kind }, '2026-11-01T06:10Z', 1)).toEqual(['11-02T06:30']);
  },
);

test('an hourly schedule stays hourly through both clock changes', () => {
  const hours = (from) => times({ cron: '0 * * * *' }, from, 4).map((time) => time.slice(6));
  for (const day of ['03-08', '11-01'])
    expect(hours(`2026-${day}T04:30Z`)).toEqual(['05:00', '06:00', '07:00', '08:00']);
});

test('an update keeps what it does not name', () => {
  const old = readTiming({ at: '9am', 'every-days': '14', 'start-date': '2027-01-06', timezone: 'asia/tokyo' });
  expect(readTiming({ at: '5pm' }, old)).toEqual({ ...old, at: '17:00' });
  expect(readTiming({ days: 'sat' }, old)).toEqual({
    kind: 'weekly',
    at: '09:00',
    days: 'sat',
    timezone: 'Asia/Tokyo',
  });
});

test('an interval lands on its days, at its time, within one period', () => {
  const zone = fc.constantFrom('Pacific/Kiritimati', 'Pacific/Pago_Pago', 'Australia/Lord_Howe', 'Europe/Berlin');
  const cases = [zone, fc.integer({ min: 1, max: 400 }), fc.integer({ min: 1.8e12, max: 2e12 })] as const;
  const holds = fc.property(...cases, (timezone, everyDays, after) => {
    const next = Number(
      nextTime({ kind: 'interval', timezone, everyDays, at: '23:30', startDate: '2027-01-06' }, after),
    );
    const [date, time] = localTime(next, timezone).split(' ');
    expect([time, ((Date.parse(date) - Date.parse('2027-01-06')) / 864e5) % everyDays]).toEqual(['23:30', 0]);
    expect(next > after && next - after <= everyDays * 864e5 + 36e5).toBe(true);
  });
  fc.assert(holds, { seed: 1, numRuns: 60 });
});
