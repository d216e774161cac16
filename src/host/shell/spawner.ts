// One new process for each command: outside the sandbox, and under Seatbelt.

import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { errorCode, UserError } from '../errors.ts';
import type { Workspace } from '../paths.ts';
import { settlesWithin } from '../waiting.ts';
import { type Job, type Launch, newMarker } from './job.ts';
import type { Pipes } from './pipes.ts';
import { commandEnvironment, findBash, withoutNulFiles } from './programs.ts';
import { createReaper } from './reaper.ts';

export type Spawner = {
  /** `wrapper` is a program, with arguments, that runs the shell. */
  start(launch: Launch, wrapper?: string[]): Promise<Job>;
  close(): Promise<void>;
};

const WINDOWS = process.platform === 'win32';
// How long output may trail the exit where it arrives through Node's own streams.
const LAST_OUTPUT_MS = 100;

export function createSpawner(workspace: Workspace, pipes: Pipes): Spawner {
  const marker = newMarker();
  const reaper = createReaper(marker);
  const windowsJobs = new Set<ChildProcess>();
  let count = 0;

  async function start(launch: Launch, wrapper: string[] = []): Promise<Job> {
    const id = String(++count);
    const bash = findBash(workspace);
    const [program = '', ...args] = [...wrapper, ...shellArguments(launch, bash)];
    const pipe = process.platform === 'linux' ? pipes.open(launch.onData) : undefined;
    const output = pipe ? openSync(pipe.path, 'w') : 'pipe';
    const child = spawn(program, args, {
      cwd: workspace.cwd,
      env: { ...commandEnvironment(), ...launch.env, [marker]: id },
      stdio: [launch.input === undefined ? 'ignore' : 'pipe', output, output],
      // A session of its own: a group to signal, and no terminal to prompt on.
      detached: !WINDOWS,
      windowsHide: true,
      windowsVerbatimArguments: WINDOWS && !bash,
    });
    if (output !== 'pipe') closeSync(output);
    const { pid } = child;
    if (pid === undefined) {
      const cause = errorCode((await once(child, 'error'))[0]);
      throw new UserError('shell', `Cannot start ${program} in ${workspace.cwd} (${cause}). Check that both exist.`);
    }
    if (WINDOWS) windowsJobs.add(child.on('exit', () => windowsJobs.delete(child)));
    else reaper.watch(pid);
    child.stdin?.on('error', () => {}).end(launch.input);
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', launch.onData);

    const outputClosed = pipe?.closed ?? new Promise<void>((resolve) => child.on('close', () => resolve()));
    const holdsOutput = async (): Promise<boolean> =>
      pipe?.drain() ?? !(await settlesWithin(outputClosed, LAST_OUTPUT_MS));
    const exited = once(child, 'exit').then(async ([code, signal]) => {
      reaper.forgetEnded();
      await holdsOutput();
      return code ?? 128 + constants.signals[signal as NodeJS.Signals];
    });
    void outputClosed.then(reaper.forgetEnded);
    return {
      exited,
      outputClosed,
      leftSomethingRunning: holdsOutput,
      signal: (name) => (WINDOWS ? killTree(child) : reaper.signal(name, pid, id)),
    };
  }

  return {
    start,
    close() {
      for (const child of windowsJobs) killTree(child);
      return reaper.close();
    },
  };
}

function shellArguments({ command, input }: Launch, bash: string | undefined): string[] {
  if (WINDOWS && !bash) return [process.env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', `"${command}"`];
  // One stream keeps errors in their place among the rest.
  const script = `exec 2>&1; ${WINDOWS ? withoutNulFiles(command) : command}`;
  const shell = [...(bash ? [bash, '--norc'] : ['/bin/sh']), '-c', script, 'bash'];
  // `cat` turns Node's socket into a real pipe, which /dev/stdin can open.
  return input === undefined || WINDOWS ? shell : ['/bin/sh', '-c', 'command -p cat | "$@"', 'sh', ...shell];
}

function killTree(child: ChildProcess): void {
  if (child.exitCode !== null) return;
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  spawnSync(taskkill, ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
}
