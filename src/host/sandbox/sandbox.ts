import { describeError, UserError } from '../errors.ts';
import type { Job, Launch } from '../shell/job.ts';
import { type Backend, type Resources, Unavailable } from './backend.ts';
import { createBubblewrap } from './bubblewrap.ts';
import { hintsFor } from './hints.ts';
import type { Profile } from './rules.ts';
import { createSeatbelt } from './seatbelt.ts';

/** `reason` completes "There is no sandbox because …". `fix` is a sentence. */
export type SandboxState = { active: true } | { active: false; reason: string; fix: string };

type Sandbox = Pick<Backend, 'patrol'> & {
  open(profile: Profile): Promise<SandboxState>;
  /** Call `review` once, when the command has returned. It gives notes for the model. */
  start(
    launch: Launch,
    profile: Profile,
  ): Promise<{ job: Job; review(output: string, exitCode: number | null): string[] }>;
  close(): Promise<void>;
};

const NO_BACKEND: SandboxState = {
  active: false,
  reason: 'this operating system has none that devstation can use',
  fix: 'On Windows, run devstation inside WSL 2.',
};

export function createSandbox(resources: Resources): Sandbox {
  const create = { linux: createBubblewrap, darwin: createSeatbelt }[process.platform as string];
  const backend: Backend | undefined = create?.(resources);
  let offlineJobs = 0;
  return {
    async open(profile) {
      if (!backend) return NO_BACKEND;
      try {
        await backend.open(profile);
        return { active: true };
      } catch (error) {
        const fix = error instanceof Unavailable ? error.fix : 'Correct that and start devstation again.';
        return { active: false, reason: describeError(error).message, fix };
      }
    },
    async start(launch, profile) {
      if (!backend) throw new Error('No sandbox is open.');
      const { job, settle } = await backend.start(launch, profile).catch((error: unknown) => {
        if (!(error instanceof Unavailable)) throw error;
        throw new UserError('sandbox', `Not run: ${error.message}. To run it with no sandbox, pass outside: true.`);
      });
      if (!profile.network && process.platform === 'linux') {
        offlineJobs++;
        void job.outputClosed.then(() => offlineJobs--);
      }
      const review = (output: string, exitCode: number | null): string[] => [
        ...(settle?.() ?? []),
        ...hintsFor(output, exitCode, profile, offlineJobs > 0),
      ];
      return { job, review };
    },
    patrol: backend?.patrol,
    close: async () => backend?.close(),
  };
}
