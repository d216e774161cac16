// Schedules as data and as text.
import { existsSync } from 'node:fs';
import { flagWords } from '../command/flags.ts';
import { formatAgo, formatCost } from '../terminal/format.ts';
import { inert, inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { isUnfinished, type LastRun, lastRun, waitingFor } from './last-run.ts';
import type { Schedule } from './store.ts';
import { describeTiming, localTime } from './timing.ts';

type Report = Pick<Schedule, 'name' | 'goal' | 'folder' | 'timing' | 'flags' | 'paused'> & {
  next: string | null;
  last: LastRun | null;
  /** What needs the user. */
  problem?: string;
};

const OVERDUE_MS = 5 * 60_000;

function problemOf({ name, folder, next }: Schedule, last: LastRun | undefined): string | undefined {
  if (!existsSync(folder)) return `Its folder is gone: devstation schedule update ${name} -C FOLDER`;
  if (next !== null && Date.now() - next > OVERDUE_MS) {
    return `Overdue. If that lasts, check that the scheduler is running and renew its entry: devstation schedule resume ${name}`;
  }
  if (last?.outcome === 'running') return undefined;
  return last && isUnfinished(last) ? `Later runs are skipped while it ${waitingFor(last)}` : last?.error;
}

export function reportOf(schedule: Schedule): Report {
  const { name, goal, folder, timing, flags, paused, next } = schedule;
  const last = lastRun(name);
  const state = { next: new Date(next ?? Number.NaN).toJSON(), last: last ?? null, problem: problemOf(schedule, last) };
  return { name, goal, folder, timing, flags, paused, ...state };
}

function nextLabel({ next, paused, timing: { timezone } }: Report): string {
  if (!next) return style.yellow(paused ? 'paused' : 'never');
  const isOwnZone = timezone === new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return localTime(Date.parse(next), timezone) + (isOwnZone ? '' : style.dim(` ${timezone}`));
}

function lastLabel(last: LastRun | null): string {
  if (!last) return style.dim('not yet');
  const paint = last.outcome === 'done' || last.outcome === 'running' ? style.green : style.yellow;
  return `${paint(inertLine(last.outcome))} ${style.dim(formatAgo(last.startedAt))}`;
}

export function listText(reports: Report[]): string {
  if (reports.length === 0) return 'No schedules yet. Add one: devstation schedule add "GOAL" --name NAME --at 9am';
  const rows = reports.map((report) => [
    style.cyan(report.name),
    describeTiming(report.timing),
    nextLabel(report),
    lastLabel(report.last),
    typeof report.last?.costUsd === 'number' ? formatCost(report.last.costUsd) : '',
    style.dim(report.last?.id ?? ''),
  ]);
  const problems = reports.flatMap(({ name, problem }) =>
    problem ? `${style.yellow(name)}: ${inertLine(problem)}` : [],
  );
  const listing = table(rows, { head: ['Name', 'When', 'Next', 'Last', 'Cost', 'Id'], right: [4] });
  return [listing, problems.join('\n')].join('\n\n').trimEnd();
}

export function detailText(report: Report): string {
  const { goal, folder, timing, flags, last } = report;
  const rows = [
    ['Goal', inertLine(goal)],
    ['When', `${describeTiming(timing)} (${timing.timezone})`],
    ['Next', nextLabel(report)],
    ['In', inertLine(flags['no-worktree'] ? folder : `a worktree of ${folder}`)],
    ['Flags', inertLine(flagWords(flags).join(' '))],
    ...(last ? [['Last', `${lastLabel(last)} ${last.id ?? ''}`]] : []),
  ].map(([label = '', value = '']) => [style.dim(label), value]);
  return table(rows, { indent: 2, wrap: true }) + (report.problem ? `\n${style.yellow(inert(report.problem))}` : '');
}
