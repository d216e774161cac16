// `--tries`: one request, attempted by several agents at once. Each is an ordinary worktree conversation.

import { setMaxListeners } from 'node:events';
import type { Agent } from '../agent/agent.ts';
import { createBudget } from '../agent/budget.ts';
import { agentOptions } from '../command/agent-options.ts';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { confirmAction } from '../command/confirm.ts';
import { readConversation } from '../command/conversation.ts';
import { merge } from '../command/landing.ts';
import { requireWorktree } from '../command/worktree.ts';
import { deleteConversation } from '../control/delete.ts';
import { openLive } from '../control/live.ts';
import { describeError, UserError } from '../host/errors.ts';
import type { Outcome, UserInput } from '../journal/events.ts';
import { EXIT_CODES, type Receipt, receiptOf } from '../journal/receipt.ts';
import { style } from '../terminal/style.ts';
import type { Origin } from '../workspace/worktrees/create.ts';
import { workOf } from '../workspace/worktrees/work.ts';
import { joinWhenItComes } from './late-input.ts';
import { createBoard, type Try, triesTable } from './tries-table.ts';

type Job = {
  origin?: Origin;
  /** Piped text that had not come when the tries began. */
  late?: Promise<string>;
  /** Takes the best try further. Without it, a merge is offered. */
  deliver?(context: CommandContext, id: string): Promise<CommandResult>;
};

const MOST_TRIES = 16;
const HOPEFUL: Outcome[] = ['done', 'needs-approval', 'check-failed'];
const KEPT = style.dim('Each try stays a conversation, to resume, merge or delete.');

/** The model of each try; undefined is the usual one. A list is dealt out in turn. */
export async function planTries({ flags, settings }: CommandContext): Promise<(string | undefined)[]> {
  const count = /^\d+$/.test(String(flags.tries)) ? Number(flags.tries) : 0;
  const names = String(flags.model ?? '').split(',');
  const models = names.map((name) => name.trim()).filter(Boolean);
  const problem = [
    (count < 1 || count > MOST_TRIES) &&
      `--tries must be a whole number from 1 to ${MOST_TRIES}, not "${flags.tries}".`,
    !(await settings()).check && '--tries needs --check <command>, which tells a good try from a bad one.',
    flags.plan && '--tries compares changes, and --plan makes none. Choose one of them.',
    flags['no-worktree'] && 'Each try needs a worktree. Leave out --no-worktree.',
    models.length > count && `${models.length} models need --tries ${models.length} or more.`,
  ].find(Boolean);
  if (problem) throw new UserError('usage', problem);
  return Array.from({ length: count }, (_, index) => models[index % models.length]);
}

/** All are opened before any starts, so that a wrong model name or a full disk costs nothing. */
async function openAll(context: CommandContext, origin: Origin, agents: Agent[]): Promise<void> {
  const models = await planTries(context);
  const options = await agentOptions(context);
  const budget = createBudget(options.settings.budget, 0);
  for (const model of models) {
    context.signal.throwIfAborted();
    const { start = origin.start, base = origin.base } = agents[0]?.conversation.worktree ?? {};
    const settings = { ...options.settings, model: model ?? options.settings.model };
    const agent = await openLive({
      flags: { ...context.flags, model },
      ...options,
      settings,
      model,
      budget,
      isTry: true,
      front: 'run',
      worktree: { ...origin, start, base },
    });
    agents.push(agent);
    await agent.useModel();
  }
}

const nameOf = ({ conversation }: Agent): string => conversation.model?.model ?? '';

async function attempt(context: CommandContext, agent: Agent, input: UserInput): Promise<Try> {
  const startedAt = Date.now();
  const worktree = requireWorktree(context, agent.conversation);
  const facts = { model: nameOf(agent), branch: worktree.branch };
  try {
    const receipt = await agent.runTurn(input, context.signal);
    const durationMs = Date.now() - startedAt;
    return {
      ...receipt,
      ...facts,
      passed: receipt.outcome === 'done',
      change: (await workOf(worktree)).size,
      durationMs,
    };
  } catch (thrown) {
    // One try's trouble must not end the others.
    const failure = { outcome: 'error' as const, error: describeError(thrown).message, passed: false };
    const change = { files: 0, added: 0, removed: 0 };
    return { ...receiptOf(agent.conversation), ...facts, ...failure, change, durationMs: Date.now() - startedAt };
  }
}

async function attemptAll(context: CommandContext, input: UserInput, { origin = {}, late }: Job): Promise<Try[]> {
  const agents: Agent[] = [];
  setMaxListeners(0, context.signal);
  try {
    await openAll(context, origin, agents);
    const board = context.json
      ? undefined
      : createBoard(agents.map((agent) => ({ id: agent.conversation.id, model: nameOf(agent) })));
    for (const [index, agent] of agents.entries()) agent.subscribe((event) => board?.hear(index, event));
    if (late) for (const agent of agents) joinWhenItComes(agent, late, () => Boolean(agent.conversation.turn?.outcome));
    return await Promise.all(agents.map((agent) => attempt(context, agent, input))).finally(board?.close);
  } finally {
    await Promise.all(agents.map((agent) => agent.close()));
  }
}

function smallestPassing(tries: Try[]): Try | undefined {
  const lines = ({ change }: Try): number => change.added + change.removed;
  return tries
    .filter(({ passed, change }) => passed && change.files > 0)
    .sort((a, b) => lines(a) - lines(b) || a.change.files - b.change.files || a.durationMs - b.durationMs)[0];
}

/** The most hopeful of the tries' outcomes. */
function outcomeOf(tries: Try[]): Outcome {
  const outcomes = tries.map(({ outcome }) => outcome);
  return HOPEFUL.find((outcome) => outcomes.includes(outcome)) ?? outcomes[0] ?? 'error';
}

/** For what follows the tries: the best one's own model, what is left of the budget, and no -y to answer for the user. */
function afterwards(context: CommandContext, tries: Try[]): CommandContext {
  const spent = tries.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0);
  return {
    ...context,
    flags: { ...context.flags, model: undefined, yes: undefined },
    async settings() {
      const { budget, model, ...rest } = await context.settings();
      return {
        ...rest,
        model: model?.split(',')[0]?.trim(),
        budget: budget && Math.max(budget - spent, Number.MIN_VALUE),
      };
    },
  };
}

async function offerMerge(context: CommandContext, best: Try, tries: Try[]): Promise<string> {
  const { workspace } = context;
  const { data, text } = await merge(context, best.id);
  const others = tries.filter((each) => each !== best);
  context.print(text());
  const question = `Delete ${others.length === 1 ? 'the other try and its' : 'the other tries and their'} unmerged changes?`;
  if (!data.merged || others.length === 0 || !(await confirmAction(context, '', question))) return KEPT;
  for (const { id } of others) await deleteConversation(workspace, readConversation(context, id));
  return `Deleted ${others.map(({ id }) => id).join(', ')}.`;
}

export async function runTries(context: CommandContext, input: UserInput, job: Job = {}): Promise<CommandResult> {
  if (!input.text) {
    throw new UserError('usage', 'Say what to try, as in: devstation run "fix it" --tries 3 --check "npm test"');
  }
  const tries = await attemptAll(context, input, job);
  const best = smallestPassing(tries);
  const outcome = context.signal.aborted ? 'interrupted' : outcomeOf(tries);
  const comparison = { best: best?.id ?? null, tries };
  const ending = (text: string): CommandResult => ({
    data: { outcome, ...comparison },
    text: () => text,
    exitCode: EXIT_CODES[outcome],
  });
  if (!context.json) context.print(`${triesTable(tries, best)}\n\n`);
  if (context.signal.aborted) return ending(KEPT);
  if (!best) return ending(`No try passed with a change.\n${KEPT}`);
  if (job.deliver) {
    const result = await job.deliver(afterwards(context, tries), best.id);
    return { ...result, data: { ...(result.data as Receipt), ...comparison } };
  }
  if (await context.questions()) return ending(await offerMerge(afterwards(context, tries), best, tries));
  return ending(`To merge the smallest: devstation merge ${best.id}\n${KEPT}`);
}
