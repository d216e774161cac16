// What the system's scheduler calls each minute, once something is due. It only starts runs, and returns at once.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { isWithin, schedulesFolder } from './quiet.ts';
import { changeSchedules, planAndSave, quietSpan, readSchedules } from './store.ts';

/** After a long sleep everything is due together. The rest wait for the next ticks, the longest overdue first. */
const MOST_STARTS = 8;

export async function runInBackground(name: string): Promise<void> {
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'schedule', 'run', name, '--json'], {
    cwd: schedulesFolder(),
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  });
  await once(child, 'spawn');
  child.unref();
}

/** A time is marked as spent before its run starts, so that no two ticks can start it. */
function claimDue(now: number): string[] {
  const due: string[] = [];
  const stirring = readSchedules().filter((schedule) => !isWithin(quietSpan(schedule), now));
  for (const schedule of stirring.sort((a, b) => Number(a.next) - Number(b.next))) {
    const isDue = Number(schedule.next) <= now;
    if (isDue && due.length === MOST_STARTS) continue;
    try {
      planAndSave(schedule, now);
      if (isDue) due.push(schedule.name);
    } catch {
      // It must not hold up the others. `list` shows it as overdue.
    }
  }
  return due;
}

export async function tick(): Promise<string[]> {
  if (!existsSync(schedulesFolder())) return [];
  const due = await changeSchedules(() => claimDue(Date.now()));
  await Promise.all(due.map(runInBackground));
  return due;
}
