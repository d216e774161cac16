import type { Job, Launch } from '../shell/job.ts';
import type { Pipes } from '../shell/pipes.ts';
import type { Scratch } from '../shell/scratch.ts';
import type { Spawner } from '../shell/spawner.ts';
import type { Patrol } from './patrol.ts';
import type { Profile, Site } from './rules.ts';

export type Resources = Site & { scratch: Scratch; pipes: Pipes; spawner: Spawner; notify?(text: string): void };

/** One operating system's way to confine commands. */
export type Backend = {
  /** Throws `Unavailable` unless the real sandbox starts. */
  open(profile: Profile): Promise<void>;
  /** `settle` runs when the command has returned, and gives notes for the model. */
  start(launch: Launch, profile: Profile): Promise<{ job: Job; settle?(): string[] }>;
  /** Where a rule cannot cover a path that does not exist yet. */
  patrol?: Patrol;
  close(): Promise<void>;
};

export class Unavailable extends Error {
  readonly fix: string;

  constructor(reason: string, fix: string) {
    super(reason);
    this.fix = fix;
  }
}
