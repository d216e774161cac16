/** One piece of the session's work. `text` is the line that asked for it, to give back if it never runs. */
export type Job = { text?: string; run(signal: AbortSignal): Promise<void> };

export type Jobs = {
  readonly waiting: readonly Job[];
  readonly running: Job | undefined;
  add(job: Job): void;
  /** Ahead of the waiting ones. */
  addFirst(...jobs: Job[]): void;
  /** Drops the waiting jobs and returns their lines. */
  withdraw(): string[];
  abort(): void;
  /** Resolves once nothing runs or waits. */
  settled(): Promise<void>;
};

/** Runs jobs one after another. A job that fails stops nothing but itself. */
export function createJobs(onError: (error: unknown) => void, onChange: () => void): Jobs {
  const waiting: Job[] = [];
  let running: { job: Job; stop: AbortController } | undefined;
  let draining = Promise.resolve();

  async function drain(): Promise<void> {
    for (let job = waiting.shift(); job; job = waiting.shift()) {
      const stop = new AbortController();
      running = { job, stop };
      await job.run(stop.signal).catch((error) => stop.signal.aborted || onError(error));
    }
    running = undefined;
    onChange();
  }

  function insert(at: number, jobs: Job[]): void {
    waiting.splice(at, 0, ...jobs);
    if (!running) draining = drain();
  }

  return {
    waiting,
    get running() {
      return running?.job;
    },
    add: (job) => insert(waiting.length, [job]),
    addFirst: (...jobs) => insert(0, jobs),
    withdraw: () => waiting.splice(0).flatMap(({ text }) => text ?? []),
    abort: () => running?.stop.abort(),
    settled: () => draining,
  };
}
