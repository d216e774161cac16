import { settlesWithin } from '../waiting.ts';

export type Launch = {
  command: string;
  input?: string;
  /** Added to the usual environment. */
  env: Record<string, string>;
  /** The bytes are valid only during the call. */
  onData(bytes: Buffer): void;
};

/** A command and everything that it started. */
export type Job = {
  /** The shell's exit code, 128 plus the number for a signal. Its output has been delivered by then. */
  exited: Promise<number>;
  /** No process can write to the job's output any more. */
  outputClosed: Promise<void>;
  /** After `exited`: whether a process still holds the output, as `server &` does. */
  leftSomethingRunning(): Promise<boolean>;
  signal(name: 'TERM' | 'KILL'): void;
};

export const KILLED = 137;
const GRACE_MS = 1000;

/** Set in each job's environment. Its name is unique, so that a devstation inside a command keeps ours too. */
export function newMarker(): string {
  return `DEVSTATION_JOB_${Math.random().toString(36).slice(2, 10).toUpperCase()}`;
}

/**
 * Shell code that signals process groups and, on Linux, the processes that left them (daemons, `setsid`, `timeout`).
 * `marked` is a pattern for the marker's entry in their environment.
 */
export function signalScript(name: string, groups: string, marked: string): string {
  const all = `$(grep -lsxz '${marked}' /proc/[0-9]*/environ | cut -d/ -f3)`;
  // A second TERM makes many servers skip their clean shutdown, so the groups' own members are left out.
  const findGroup = `read -r _s </proc/$_p/stat; set -- \${_s##*\\)}`;
  const outside = `$(for _p in ${all}; do ${findGroup}; case " ${groups} " in (*" -$3 "*) ;; (*) echo $_p; esac; done)`;
  // KILL goes to all, in case one is just leaving its group.
  const strays = name === 'KILL' ? all : outside;
  return `kill -s ${name} -- ${groups} ${process.platform === 'linux' ? strays : ''} 2>/dev/null`;
}

export async function stopJob(job: Job): Promise<void> {
  const ended = Promise.all([job.exited, job.outputClosed]);
  job.signal('TERM');
  await settlesWithin(ended, GRACE_MS);
  // Even so: a child that ignores TERM may have its output elsewhere.
  job.signal('KILL');
  await settlesWithin(ended, GRACE_MS);
}
