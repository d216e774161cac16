import { UserError } from './errors.ts';
import type { Workspace } from './paths.ts';
import type { GuardedPaths, Profile } from './sandbox/rules.ts';
import { createSandbox, type SandboxState } from './sandbox/sandbox.ts';
import { PIPES_INSIDE } from './sandbox/supervisor.ts';
import { type Capture, createCapture } from './shell/capture.ts';
import { type Job, stopJob } from './shell/job.ts';
import { createLogs } from './shell/logs.ts';
import { createPipes } from './shell/pipes.ts';
import { createScratch } from './shell/scratch.ts';
import { createSpawner } from './shell/spawner.ts';
import { LONGEST_TIMER_MS, settlesWithin } from './waiting.ts';

type Mode = 'normal' | 'auto' | 'plan';
type Stopped = 'timeout' | 'interrupted';

/** What a named environment gives to commands. */
export type Surroundings = {
  home: string;
  /** For a command in a sandbox with this profile, or without one for a command outside. */
  variables(profile?: Profile): Record<string, string>;
};

type ShellOptions = {
  workspace: Workspace;
  conversationId: string;
  sandbox: boolean;
  guarded: GuardedPaths;
  surroundings?: Surroundings;
  /** Tells the user what the sandbox did between commands. */
  notify?(text: string): void;
};

export type RunOptions = {
  mode: Mode;
  needs: readonly ('network' | 'git' | 'outside')[];
  signal: AbortSignal;
  /** The most characters of output in the result. */
  outputLimit: number;
  timeoutSeconds?: number;
  /** Returns once the command has had a moment to start or fail. */
  background?: boolean;
  onOutput?(text: string): void;
  input?: string;
  env?: Record<string, string>;
};

export type CommandResult = {
  /** Null when the command was stopped or is still running. */
  exitCode: number | null;
  /** stdout and stderr as they interleaved, with secrets masked. */
  output: string;
  stopped?: Stopped;
  /** Sentences for the model: where the rest of the output is, what the sandbox stopped. */
  notes: string[];
};

export type Shell = {
  /** Starts the sandbox that `mode` uses, once. */
  sandbox(mode?: Mode): Promise<SandboxState>;
  /** Where no sandbox can start the command runs bare, so ask `sandbox` before allowing it. */
  run(command: string, options: RunOptions): Promise<CommandResult>;
  /** These are about to be written with the user's leave, so no background job is blamed for them. */
  expectWrites(paths: string[]): void;
  /** A folder for named pipes between us and sandboxed commands, and the path by which they know it. */
  pipeFolder(): { outside: string; inside: string };
  /** Ends a background job, by the number in its note. */
  stop(job: number): Promise<void>;
  /** Ends everything that commands started. */
  close(): Promise<void>;
};

const BACKGROUND_START_MS = 1000;
const SWITCHED_OFF: SandboxState = {
  active: false,
  reason: 'it is switched off',
  fix: 'Leave out --no-sandbox, or run `devstation config set sandbox true`.',
};

/** Starts no process until it is first used. */
export function createShell({ sandbox: enabled, surroundings, ...site }: ShellOptions): Shell {
  const { workspace, conversationId } = site;
  const scratch = createScratch(workspace);
  const pipes = createPipes(scratch);
  const spawner = createSpawner(workspace, pipes);
  const sandbox = createSandbox({ ...site, savedHome: surroundings?.home, scratch, pipes, spawner });
  const logs = createLogs(workspace, conversationId);
  const background = new Map<number, Job>();
  let state = enabled ? undefined : Promise.resolve(SWITCHED_OFF);

  const sandboxState = (mode: Mode = 'normal'): Promise<SandboxState> => (state ??= sandbox.open(profileOf(mode, [])));

  function keepInBackground(job: Job, capture: Capture): string {
    const { number, path } = capture.continueInLog();
    background.set(number, job);
    void Promise.all([job.exited, job.outputClosed]).then(([code]) => capture.end(`\n[Ended, exit code ${code}]\n`));
    return `Running in the background as job ${number}. Log: ${path}. To stop it, run just: kill %${number}`;
  }

  async function run(command: string, options: RunOptions): Promise<CommandResult> {
    const { mode, needs, signal, input } = options;
    const confined = !needs.includes('outside') && (await sandboxState(mode)).active;
    if (signal.aborted) return { exitCode: null, output: '', stopped: 'interrupted', notes: [] };

    const capture = createCapture(logs, options.outputLimit, options.onOutput);
    const profile = confined ? profileOf(mode, needs) : undefined;
    // Set for the command alone, so that none of them can steer the programs that make the sandbox.
    const env = { ...surroundings?.variables(profile), ...options.env };
    const launch = { command, input, env, onData: capture.add };
    const { job, review } = profile
      ? await sandbox.start(launch, profile)
      : { job: await spawner.start(launch), review: undefined };

    const ending = await endingOf(job, options);
    const stopped = typeof ending === 'string' ? ending : undefined;
    if (stopped) await stopJob(job);
    const exitCode = typeof ending === 'number' ? ending : null;
    const running = !stopped && (exitCode === null || (await job.leftSomethingRunning()));
    const notes = running ? [keepInBackground(job, capture)] : capture.end();
    const output = capture.text();
    return { exitCode, output, stopped, notes: [...notes, ...(review?.(output, exitCode) ?? [])] };
  }

  return {
    sandbox: sandboxState,
    run(command, options) {
      const mayCreate = options.needs.some((need) => need !== 'network');
      return sandbox.patrol?.during(() => run(command, options), mayCreate) ?? run(command, options);
    },
    expectWrites: (paths) => sandbox.patrol?.expect(paths),
    pipeFolder: () => ({
      outside: pipes.folder(),
      inside: process.platform === 'linux' ? PIPES_INSIDE : pipes.folder(),
    }),
    async stop(number) {
      const job = background.get(number);
      if (!job) {
        const known = [...background.keys()].join(', ') || 'none';
        throw new UserError('job', `There is no background job ${number}. Jobs: ${known}.`);
      }
      background.delete(number);
      await stopJob(job);
    },
    async close() {
      await state;
      await Promise.all([sandbox.close(), spawner.close()]);
      pipes.close();
      scratch.remove();
    },
  };
}

function profileOf(mode: Mode, needs: RunOptions['needs']): Profile {
  if (mode === 'plan') return { write: false, git: false, network: false };
  return { write: true, git: needs.includes('git'), network: mode === 'auto' || needs.includes('network') };
}

/** The exit code, why the job must be stopped, or null for a background job that is under way. */
async function endingOf(job: Job, options: RunOptions): Promise<number | Stopped | null> {
  const { signal, timeoutSeconds = Number.POSITIVE_INFINITY, background } = options;
  let interrupt = (): void => {};
  const ending = new Promise<number | Stopped>((resolve) => {
    interrupt = () => resolve('interrupted');
    void job.exited.then(resolve);
  });
  if (signal.aborted) interrupt();
  signal.addEventListener('abort', interrupt);
  const patience = background ? BACKGROUND_START_MS : Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS);
  const ended = await settlesWithin(ending, patience);
  signal.removeEventListener('abort', interrupt);
  if (ended) return ending;
  return background ? null : 'timeout';
}
