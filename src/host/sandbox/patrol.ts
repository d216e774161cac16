// The guards are enforced when a command returns. A job that it leaves running is watched from here.
import { describeError } from '../errors.ts';
import type { Guards } from './guards.ts';
import type { Supervisor } from './supervisor.ts';

/** `hasJobs`: something may have run in it since its guards were last checked. */
export type Watched = { supervisor: Supervisor; guards: Guards; hasJobs: boolean };

export type Patrol = {
  /** Looks once more, then leaves the watch to a command. `mayCreate`: it has leave to make protected paths. */
  during<Result>(command: () => Promise<Result>, mayCreate: boolean): Promise<Result>;
  /** These are about to be written with the user's leave. */
  expect(paths: string[]): void;
  /** Ends every sandbox, and looks a last time. */
  close(): Promise<void>;
};

const INTERVAL_MS = 250;
const ENDED = 'A protected path appeared while background jobs could write there, so they were ended.';

export function createPatrol(sandboxes: () => Watched[], report: (notes: string[]) => void): Patrol {
  let commands = 0;
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();

  const withJobs = (): Watched[] => sandboxes().filter(({ hasJobs }) => hasJobs);

  async function look(): Promise<void> {
    if (commands > 0) return;
    const suspects = withJobs();
    // Asked first, so that a job's last act is seen.
    for (const suspect of suspects) suspect.hasJobs = await suspect.supervisor.isBusy();
    await takeBack(suspects);
  }

  async function takeBack(suspects: Watched[]): Promise<void> {
    const breached = suspects.filter(({ guards }) => guards.isBreached());
    if (breached.length === 0) return;
    // Nothing tells a job's file from the user's. With the jobs gone, the user can put it back for good.
    await Promise.all(breached.map(({ supervisor }) => supervisor.close()));
    for (const sandbox of breached) sandbox.hasJobs = false;
    report([ENDED, ...breached.flatMap(({ guards }) => guards.enforceOnJobs())]);
  }

  function inTurn(work: () => Promise<void>): Promise<void> {
    queue = queue.then(work).catch((error) => report([`${ENDED} ${describeError(error).message}`]));
    return queue;
  }

  function keepLooking(): void {
    clearTimeout(timer);
    if (commands > 0 || withJobs().length === 0) return;
    timer = setTimeout(() => inTurn(look).then(keepLooking), INTERVAL_MS).unref();
  }

  return {
    async during(command, mayCreate) {
      await inTurn(look);
      commands++;
      try {
        return await command();
      } finally {
        commands--;
        if (mayCreate) for (const { guards } of withJobs()) guards.accept();
        keepLooking();
      }
    },
    expect(paths) {
      for (const { guards } of withJobs()) guards.accept(paths);
    },
    async close() {
      clearTimeout(timer);
      await queue;
      const suspects = commands > 0 ? [] : withJobs();
      await Promise.all(sandboxes().map(({ supervisor }) => supervisor.close()));
      await inTurn(() => takeBack(suspects));
    },
  };
}
