import { type ChildProcess, spawn } from 'node:child_process';
import { deferred } from '../waiting.ts';
import { signalScript } from './job.ts';
import { SYSTEM_PATH } from './programs.ts';

/** A small process that kills the spawned jobs when its input ends, which also happens when we are killed. */
type Reaper = {
  watch(group: number): void;
  /** Lets go of groups that have emptied, since their numbers may be given to strangers. */
  forgetEnded(): void;
  signal(name: string, group: number, id: string): void;
  close(): Promise<void>;
};

export function createReaper(marker: string): Reaper {
  const script = `while read -r line; do eval "$line"; done; ${signalScript('KILL', '$groups', `${marker}=.*`)}`;
  const groups = new Set<number>();
  let running: { child: ChildProcess; ended: Promise<void> } | undefined;

  function send(line: string): void {
    if (!running) {
      const ended = deferred<void>();
      const env = { PATH: SYSTEM_PATH };
      const child = spawn('/bin/sh', ['-c', script], {
        cwd: '/',
        env,
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      const onEnd = (): void => {
        running = undefined;
        ended.resolve();
      };
      child.on('error', onEnd).on('exit', onEnd);
      child.stdin.on('error', () => {});
      running = { child, ended: ended.promise };
    }
    running.child.stdin?.write(`groups='${[...groups].map((group) => -group).join(' ')}'; ${line}\n`);
  }

  function forgetEnded(): void {
    for (const group of groups) if (!isAlive(group)) groups.delete(group);
    if (running || groups.size > 0) send('');
  }

  return {
    watch(group) {
      groups.add(group);
      send('');
    },
    forgetEnded,
    signal(name, group, id) {
      forgetEnded();
      send(signalScript(name, groups.has(group) ? String(-group) : '', `${marker}=${id}`));
    },
    async close() {
      forgetEnded();
      running?.child.stdin?.end();
      await running?.ended;
    },
  };
}

function isAlive(group: number): boolean {
  try {
    return process.kill(-group, 0);
  } catch {
    return false;
  }
}
