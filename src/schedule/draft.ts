// From a command line to a schedule that is known to be able to run.
import { readPipedInput } from '../cli/piped-input.ts';
import type { CommandContext, Flags } from '../command/command.ts';
import { readLogins } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import { captureEnvironment } from './environment.ts';
import { preflight, settingsOf } from './preflight.ts';
import type { Schedule } from './store.ts';
import { readTiming } from './timing.ts';

type Draft = Omit<Schedule, 'next' | 'plannedAt'>;

const DEFAULT_STEPS = 50;
const LONGEST_GOAL = 100_000;
/** Giving one of a pair takes the stored other away. */
const OPPOSITES = [
  ['yes', 'plan'],
  ['worktree', 'no-worktree'],
];

/** Whatever `run` takes, so that a new flag of `run` needs nothing here. */
function runFlags({ commands, flags }: CommandContext, old: Flags = {}): Flags {
  const names = (commands.find(({ name }) => name === 'run')?.flags ?? []).map(({ name }) => name);
  const unset = (String(flags.unset ?? '').match(/[^\s,]+/g) ?? []).map((name) => name.replace(/^-+/, ''));
  const unknown = unset.find((name) => !names.includes(name));
  if (unknown) throw new UserError('usage', `--unset takes flags of \`run\`, such as budget, not "${unknown}".`);
  const dropped = [...unset, ...OPPOSITES.filter((pair) => pair.some((name) => flags[name])).flat()];
  const entries = names.map((name) => [name, flags[name] ?? (dropped.includes(name) ? undefined : old[name])]);
  return Object.fromEntries(entries.filter(([name, value]) => value && name !== 'detach'));
}

async function readGoal({ signal, session }: CommandContext, typed: string | undefined): Promise<string> {
  const piped = typed === '-' && !session ? await readPipedInput(true, signal) : undefined;
  const goal = (piped && 'text' in piped ? piped.text : typed)?.trim();
  if (!goal || goal === '-') {
    throw new UserError('usage', 'Say what to do, as in: schedule add "update the changelog" --name notes --at 9am');
  }
  if (goal.length <= LONGEST_GOAL) return goal;
  throw new UserError('too-large', 'The goal is over 100,000 characters. Save it to a file and name that in the goal.');
}

/** The command line over the old schedule, if there is one. `notes` are for the user. */
export async function draftSchedule(
  context: CommandContext,
  { name, goal, old }: { name: string; goal?: string; old?: Schedule },
): Promise<{ draft: Draft; notes: string[] }> {
  const { flags, workspace } = context;
  const { environment, withheld } = old && !flags.refresh ? { ...old, withheld: [] } : captureEnvironment();
  const draft: Draft = {
    name,
    goal: await readGoal(context, goal ?? old?.goal),
    folder: old && !flags.directory ? old.folder : workspace.cwd,
    timing: readTiming(flags, old?.timing),
    flags: runFlags(context, old?.flags),
    environment,
    paused: old?.paused ?? false,
  };
  if (!draft.flags.budget && !draft.flags['max-steps']) {
    draft.flags['max-steps'] = String(Math.min(DEFAULT_STEPS, (await settingsOf(draft)).maxSteps));
  }
  // This makes the stored keys known as secrets too.
  await readLogins();
  if (maskSecrets(JSON.stringify(draft)) !== JSON.stringify(draft)) {
    throw new UserError('usage', 'The goal or a flag holds one of your keys, and a schedule stores none. Take it out.');
  }
  await preflight(context, draft);
  const notes = withheld.map((variable) => `${variable} holds a secret, so runs will not have it.`);
  if (draft.flags.agent) notes.push('The other agent must be logged in by itself: runs have no exported keys.');
  return { draft, notes };
}
