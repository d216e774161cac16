// The actions of `schedule`, but for the tick.
import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { GLOBAL_FLAGS } from '../command/flags.ts';
import { requireOwner } from '../control/caller.ts';
import { describeError, UserError } from '../host/errors.ts';
import { EXIT_CODES } from '../journal/receipt.ts';
import { inert, inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { draftSchedule } from './draft.ts';
import { isUnfinished, lastRun, waitingFor } from './last-run.ts';
import { preflight, workspaceOf } from './preflight.ts';
import { detailText, listText, reportOf } from './report.ts';
import { requireIdle, runSchedule } from './runner.ts';
import * as store from './store.ts';
import { systemScheduler, tickCommand } from './system/entry.ts';
import { runInBackground } from './tick.ts';

type Action = (context: CommandContext, words: string[]) => Promise<CommandResult>;

/** Registers first, so that nothing is stored on a system that could not run it. */
async function commit(
  { workspace }: CommandContext,
  headline: string,
  notes: string[],
  change: () => store.Schedule,
): Promise<CommandResult> {
  const { schedule, doubt } = await store.changeSchedules(() => {
    const scheduler = systemScheduler(workspace);
    scheduler.register(tickCommand());
    return { schedule: change(), doubt: scheduler.doubt?.() };
  });
  const report = reportOf(schedule);
  const warnings = doubt ? [...notes, doubt] : notes;
  const text = (): string => [headline, detailText(report), ...warnings.map((line) => style.yellow(line))].join('\n');
  return { data: { ...report, warnings }, text };
}

const add: Action = async (context, [goal]) => {
  if (!context.flags.name) throw new UserError('usage', 'Give the schedule a name, as in --name nightly.');
  const name = store.readName(String(context.flags.name));
  const { draft, notes } = await draftSchedule(context, { name, goal });
  const limit = context.flags.budget || context.flags['max-steps'] ? '' : ', with a default limit of steps';
  return commit(context, `Added ${name}${limit}. To try it now: devstation schedule run ${name}`, notes, () => {
    if (!store.isStored(name)) return store.planAndSave(draft);
    throw new UserError('name-taken', `There is a schedule ${name} already. Use \`schedule update\`, or another name.`);
  });
};

const update: Action = async (context, [typed, goal]) => {
  const name = store.storedName(typed);
  const { draft, notes } = await draftSchedule(context, { name, goal, old: store.readSchedule(name) });
  return commit(context, `Updated ${name}.`, notes, () => {
    const { timing, paused, next, plannedAt } = store.readSchedule(store.storedName(name));
    const updated = { ...draft, paused, next, plannedAt };
    // A run that is due stays due.
    return isDeepStrictEqual(timing, draft.timing) ? store.save(updated) : store.planAndSave(updated);
  });
};

const resume: Action = async (context, [typed]) => {
  const name = store.storedName(typed);
  await preflight(context, store.readSchedule(name));
  return commit(context, `Resumed ${name}.`, [], () => {
    const schedule = store.readSchedule(name);
    return schedule.paused ? store.planAndSave({ ...schedule, paused: false }) : schedule;
  });
};

const pause: Action = async (_, [typed]) => {
  const name = store.storedName(typed);
  const paused = await store.changeSchedules(() => store.planAndSave({ ...store.readSchedule(name), paused: true }));
  return { data: reportOf(paused), text: () => `Paused ${name}. To go on: devstation schedule resume ${name}` };
};

const remove: Action = async ({ workspace }, [typed]) => {
  const name = store.storedName(typed);
  const last = lastRun(name);
  const unregistered = await store.changeSchedules(() => {
    const isLast = store.storedNames().every((other) => other === name);
    try {
      if (isLast) systemScheduler(workspace).unregister();
    } catch (error) {
      // With no scheduler there is no entry.
      if (describeError(error).code !== 'no-scheduler') throw error;
    }
    rmSync(store.folderOf(name), { recursive: true, force: true });
    return isLast;
  });
  const lines = [
    `Removed ${name}. Its conversations stay.`,
    unregistered && "It was the last, so devstation has left the system's scheduler.",
    last && isUnfinished(last) && inertLine(`Its last run ${waitingFor(last)}`),
  ];
  return { data: { name, removed: true, unregistered }, text: () => lines.filter(Boolean).join('\n') };
};

const list: Action = async ({ print }, [typed]) => {
  if (typed) {
    const report = reportOf(store.readSchedule(store.storedName(typed)));
    return { data: report, text: () => `${report.name}\n${detailText(report)}` };
  }
  const reports = store.readSchedules((error) => print(inertLine(describeError(error).message))).map(reportOf);
  return { data: reports, text: () => listText(reports) };
};

const run: Action = async ({ flags, session, signal, json, print }, [typed]) => {
  const schedule = store.readSchedule(store.storedName(typed));
  const { name } = schedule;
  if (flags.detach || session) {
    workspaceOf(schedule);
    requireIdle(name);
    await runInBackground(name);
    return { data: { name, state: 'running' }, text: () => `Started ${name}. \`schedule list\` shows how it goes.` };
  }
  const onStart = (id: string): void => print(json ? '' : style.dim(`Running ${name} as ${id}…`));
  const ending = await runSchedule(schedule, { signal, onStart });
  const text = (): string =>
    [inert('answer' in ending ? ending.answer : ''), listText([reportOf(schedule)])].join('\n\n').trim();
  return { data: ending, text, exitCode: EXIT_CODES[ending.outcome] };
};

/** `words` is how many may follow the action. `flags` are those that it takes, unless it takes all but `refuses`. */
const ACTIONS: Record<string, { act: Action; words: number; flags?: string[]; refuses?: string[] }> = {
  add: { act: add, words: 1, refuses: ['unset', 'refresh', 'detach'] },
  update: { act: update, words: 2, refuses: ['detach'] },
  list: { act: list, words: 1 },
  pause: { act: pause, words: 1 },
  resume: { act: resume, words: 1 },
  remove: { act: remove, words: 1, flags: ['yes'] },
  run: { act: run, words: 1, flags: ['detach'] },
};

export function perform(context: CommandContext): Promise<CommandResult> {
  const [verb = 'list', ...given] = context.args;
  const action = Object.hasOwn(ACTIONS, verb) ? ACTIONS[verb] : undefined;
  if (!action) throw new UserError('usage', `"${verb}" is not one of: ${Object.keys(ACTIONS).join(', ')}.`);
  const { act, flags = [], refuses } = action;
  const taken = ['name', ...flags, ...GLOBAL_FLAGS.map(({ name }) => name)];
  const stray = Object.keys(context.flags).find((name) => refuses?.includes(name) ?? !taken.includes(name));
  if (stray) {
    const hint = stray === 'detach' ? 'It goes with `schedule run`.' : '`schedule update` changes a schedule.';
    throw new UserError('usage', `\`schedule ${verb}\` takes no --${stray}. ${hint}`);
  }
  const words = verb !== 'add' && context.flags.name ? [String(context.flags.name), ...given] : given;
  if (words.length > action.words) {
    throw new UserError('usage', `"${words[action.words]}" is one argument too many. Put a goal in quotes.`);
  }
  if (verb !== 'list') requireOwner(undefined);
  return act(context, words);
}
