// One run of a schedule: an ordinary `run` in a process with the schedule's environment, whoever asked for it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { flagWords } from '../command/flags.ts';
import { DETACHED, failure } from '../control/detach.ts';
import { describeError, UserError } from '../host/errors.ts';
import { tryLock } from '../host/lock.ts';
import type { Outcome } from '../journal/events.ts';
import type { Receipt } from '../journal/receipt.ts';
import { runEnvironment } from './environment.ts';
import { isUnfinished, lastRun, type RunRecord, readRecord, recordRun, waitingFor } from './last-run.ts';
import { workspaceOf } from './preflight.ts';
import { folderOf, type Schedule } from './store.ts';
import { tidyAfter } from './tidy.ts';

type Ending = Receipt | { outcome: Outcome; best: string | null; tries: Receipt[] };
type Watcher = { signal: AbortSignal; onStart(id: string): void };

async function spawnRun(schedule: Schedule, { signal, onStart }: Watcher): Promise<Ending> {
  const { flags, goal, environment } = schedule;
  const words = flagWords({ ...flags, worktree: !flags['no-worktree'] });
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'run', ...words, '--json'], {
    cwd: workspaceOf(schedule).cwd,
    env: { ...runEnvironment(environment), [DETACHED]: '1' },
    // Ctrl-C must reach it once, through us: a second signal would end it without a receipt.
    detached: true,
    windowsHide: true,
  });
  signal.addEventListener('abort', () => child.kill());
  // Through stdin the goal meets no shell, no limit on arguments and no process list.
  child.stdin.on('error', () => {}).end(goal);
  let ending: Ending | undefined;
  createInterface(child.stdout).on('line', (line) => {
    const said = JSON.parse(line) as Ending | { id: string };
    if ('outcome' in said) ending = said;
    else onStart(said.id);
  });
  const [complaint] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (!ending) throw failure(complaint);
  return ending;
}

const receiptsOf = (ending: Ending): Receipt[] => ('tries' in ending ? ending.tries : [ending]);

async function recordedRun(schedule: Schedule, { signal, onStart }: Watcher): Promise<Ending> {
  let record: RunRecord = { startedAt: new Date().toISOString(), folder: schedule.folder, ids: [] };
  const note = (news: Partial<RunRecord>): void => {
    record = { ...record, ...news };
    recordRun(schedule.name, record);
  };
  note({});
  try {
    const ending = await spawnRun(schedule, {
      signal,
      onStart(id) {
        note({ ids: [id] });
        onStart(id);
      },
    });
    const receipts = receiptsOf(ending);
    note({ ids: receipts.map(({ id }) => id), outcome: ending.outcome, error: receipts[0]?.error });
    return ending;
  } catch (error) {
    const { message, code } = describeError(error);
    note({ outcome: code === 'auth' ? 'auth' : 'error', error: message });
    throw error;
  }
}

/** The journal knows of a run that outlived its runner, or that `answer` took up. */
export function requireIdle(name: string): void {
  const last = lastRun(name);
  if (last && isUnfinished(last)) throw new UserError('overlap', `The last run of ${name} ${waitingFor(last)}`);
}

export async function runSchedule(schedule: Schedule, watcher: Watcher): Promise<Ending> {
  const { name } = schedule;
  const lock = tryLock(folderOf(name));
  if ('holder' in lock) throw new UserError('overlap', `${name} is running already. See \`devstation schedule list\`.`);
  try {
    requireIdle(name);
    const earlier = readRecord(name);
    // A worktree that cannot be looked at stays, and is no reason to miss a run.
    if (earlier) await tidyAfter(earlier).catch(() => {});
    return await recordedRun(schedule, watcher);
  } finally {
    lock.release();
  }
}
