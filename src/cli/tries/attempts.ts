// Opens the tries and runs them side by side.
import { setMaxListeners } from 'node:events';
import type { Agent } from '../../agent/agent.ts';
import { createBudget } from '../../agent/budget.ts';
import { agentOptions } from '../../command/agent-options.ts';
import type { CommandContext } from '../../command/command.ts';
import { readConversation } from '../../command/conversation.ts';
import { forkIntoWorktree } from '../../command/forking.ts';
import { planTries } from '../../command/tries-plan.ts';
import { requireWorktree } from '../../command/worktree.ts';
import { deleteConversation } from '../../control/delete.ts';
import { openLive } from '../../control/live.ts';
import { describeError } from '../../host/errors.ts';
import type { UserInput } from '../../journal/events.ts';
import { type Receipt, receiptOf } from '../../journal/receipt.ts';
import type { Origin } from '../../workspace/worktrees/create.ts';
import type { Size } from '../../workspace/worktrees/work.ts';
import { workOf } from '../../workspace/worktrees/work.ts';
import { joinWhenItComes } from '../late-input.ts';
import { createBoard } from './board.ts';

export type Try = Receipt & { model: string; branch: string; passed: boolean; change: Size; durationMs: number };

export type Job = {
  /** Without it, the copies of `from` carry on. */
  input?: UserInput;
  /** The conversation of which each try is a copy. Default: each is a new one, from `origin`. */
  from?: string;
  origin?: Origin;
  /** Piped text that had not come when the tries began. */
  late?: Promise<string>;
};

/** All are opened before any starts, so that a wrong model name or a full disk costs nothing and leaves nothing. */
async function openAll(context: CommandContext, { from, origin = {} }: Job): Promise<Agent[]> {
  const models = await planTries(context);
  const options = await agentOptions(context);
  const shared = { ...options, mode: options.mode ?? 'normal', budget: createBudget(options.settings.budget, 0) };
  const agents: Agent[] = [];
  const copies: string[] = [];
  try {
    for (const model of models) {
      context.signal.throwIfAborted();
      const id = from && (await forkIntoWorktree(context.workspace, from));
      if (id) copies.push(id);
      const { start = origin.start, base = origin.base } = agents[0]?.conversation.worktree ?? {};
      const agent = await openLive({
        ...shared,
        id,
        flags: { ...context.flags, model },
        settings: { ...options.settings, model: model ?? options.settings.model },
        model,
        isTry: true,
        front: 'run',
        worktree: { ...origin, start, base },
      });
      agents.push(agent);
      await agent.useModel();
    }
    return agents;
  } catch (error) {
    await closeAll(agents);
    for (const id of copies) await deleteConversation(context.workspace, readConversation(context, id));
    throw error;
  }
}

const closeAll = (agents: Agent[]): Promise<unknown> => Promise.all(agents.map((agent) => agent.close()));

const nameOf = ({ conversation }: Agent): string => conversation.model?.model ?? '';

async function attempt(context: CommandContext, agent: Agent, input?: UserInput): Promise<Try> {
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

export async function attemptAll(context: CommandContext, job: Job): Promise<Try[]> {
  const { input, late } = job;
  const agents = await openAll(context, job);
  setMaxListeners(0, context.signal);
  try {
    const board = context.json
      ? undefined
      : createBoard(agents.map((agent) => ({ id: agent.conversation.id, model: nameOf(agent) })));
    for (const [index, agent] of agents.entries()) agent.subscribe((event) => board?.hear(index, event));
    if (late) for (const agent of agents) joinWhenItComes(agent, late, () => Boolean(agent.conversation.turn?.outcome));
    return await Promise.all(agents.map((agent) => attempt(context, agent, input))).finally(board?.close);
  } finally {
    await closeAll(agents);
  }
}
