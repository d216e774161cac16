// A program that we talk to over its stdin and stdout. It and whatever it started end with us, even if we are killed.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import spawn from 'cross-spawn';
import { errorCode } from './errors.ts';
import { maskOutput } from './secrets.ts';
import { createReaper } from './shell/reaper.ts';
import { deferred, settlesWithin } from './waiting.ts';

export type Companion = {
  child: ChildProcessWithoutNullStreams;
  /** Resolves with how it ended, as a phrase, once its output is closed. */
  ended: Promise<string>;
  stop(): Promise<void>;
};

/** `marker` starts the name of the variable by which its descendants are found. */
type Launch = { command: string; args: string[]; cwd: string; env: NodeJS.ProcessEnv; marker: string };

const STDERR_KEPT = 4000;
const GRACE_MS = { input: 100, signal: 1000 };
const IS_WINDOWS = process.platform === 'win32';
let serial = 0;

/** The line that names the error, since a crash ends in a stack trace. */
function lastWords(stderr: string): string {
  const lines = maskOutput(stderr)
    .split('\n')
    .filter((line) => line.trim());
  const line = lines.findLast((each) => /^\S*error\S*( \S+)?:/i.test(each)) ?? lines.at(-1);
  return line ? `: ${line.trim().slice(0, 300)}` : '';
}

export function startCompanion({ command, args, cwd, env, marker: prefix }: Launch): Companion {
  const marker = `${prefix}_${process.pid}_${++serial}`;
  const reaper = createReaper(marker);
  const [exited, ended] = [deferred<void>(), deferred<string>()];
  let stopping: Promise<void> | undefined;
  let stderr = '';
  // cross-spawn runs `npx` and other .cmd files on Windows, with the arguments quoted.
  const options = { cwd, env: { ...env, [marker]: '1' }, detached: !IS_WINDOWS, windowsHide: true };
  const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
  const { pid } = child;

  async function end(): Promise<void> {
    child.stdin.end();
    if (pid && !(await settlesWithin(exited.promise, GRACE_MS.input))) {
      if (IS_WINDOWS) spawn(`${process.env.SystemRoot}\\System32\\taskkill.exe`, ['/T', '/F', '/PID', String(pid)]);
      else reaper.signal('TERM', pid, '1');
      await settlesWithin(exited.promise, GRACE_MS.signal);
    }
    await reaper.close();
  }
  const stop = (): Promise<void> => (stopping ??= end());

  if (pid && !IS_WINDOWS) reaper.watch(pid);
  child.on('error', (error) =>
    ended.resolve(errorCode(error) === 'ENOENT' ? `the command "${command}" was not found` : error.message),
  );
  child.on('exit', () => exited.resolve());
  child.on('close', (code, signal) =>
    ended.resolve(`it ended with ${signal ?? `exit code ${code}`}${lastWords(stderr)}`),
  );
  child.stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
  return { child, ended: ended.promise, stop };
}
