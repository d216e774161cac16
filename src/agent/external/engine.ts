// Another agent in the place of our own loop. The journal stays the truth: a new process is told what it holds.
import type { StopReason } from '@agentclientprotocol/sdk';
import { describeError, errorCode, UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import type { ApprovalRequest, EventBody } from '../../journal/events.ts';
import type { Message } from '../../journal/messages.ts';
import { NO_USAGE } from '../../journal/usage.ts';
import { closePendingCalls } from '../calls.ts';
import { beginStep, stepLimit } from '../loop.ts';
import { type Runtime, TurnEnd } from '../runtime.ts';
import { briefing } from './briefing.ts';
import type { Connection } from './connection.ts';
import { programOf } from './programs.ts';
import { rememberAgent } from './remembered.ts';
import { dropApproval, savedApproval } from './saved-approval.ts';

export type Engine = {
  name: string;
  /** As the user gave it. */
  typed: string;
  /** Prompts, until the agent gives its answer. Any other ending is thrown. */
  work(runtime: Runtime, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
};

/** A running agent. `history` is replaced by a rewind, after which the agent knows too much. */
type Running = { connection: Connection; history: Message[]; heard: WeakSet<Message>; usd: number };

const MOST_RESTARTS = 2;

const guarantees = (name: string): string =>
  `${name} does the work, with its own login, tools and settings. Your mode answers what it asks, and undo covers ` +
  'what changes in the project during the calls that it reports. There is no devstation sandbox, budget or ' +
  'byte-exact editing, and plan mode cannot stop what it does unasked.';

function requireAnswer(name: string, stop: StopReason): void {
  if (stop === 'refusal') throw new UserError('refusal', `${name} refused this request. Reword it.`);
  if (stop === 'cancelled') throw new UserError('agent', `${name} stopped before it was done. Resume to go on.`);
  if (stop === 'max_tokens' || stop === 'max_turn_requests') {
    throw new TurnEnd('limit', `Stopped: ${name} reached a limit of its own. Resume to go on.`);
  }
}

const askAgain = ({ tool, subject }: ApprovalRequest): string =>
  `Your call ${tool} ${JSON.stringify(subject)} has not run: it still needs the user's permission. If it is still ` +
  'wanted, ask for it with exactly the same call.';

/** Starts no process until there is work. */
export function createEngine(typed: string, home: Workspace): Engine {
  const program = programOf(typed, home);
  const { name } = program;
  let running: Running | undefined;
  let isIntroduced = false;

  async function ready({ workspace, conversation, record }: Runtime, signal: AbortSignal): Promise<Running> {
    if (running?.connection.isOpen() && running.history === conversation.messages) return running;
    if (running?.history === conversation.messages) {
      record({ type: 'notice', text: `Restarting ${name} with the transcript so far.` });
    }
    await running?.connection.close();
    running = undefined;
    const connection = await (await import('./connection.ts')).connect(program, workspace.cwd, signal);
    running = { connection, history: conversation.messages, heard: new WeakSet(), usd: 0 };
    return running;
  }

  /** Returns whether there is more to tell it. */
  async function ask(runtime: Runtime, agent: Running, countCall: () => void, signal: AbortSignal): Promise<boolean> {
    const { conversation } = runtime;
    const { connection, heard, history } = agent;
    await connection.setPlanning(conversation.mode === 'plan', signal);
    const news = history.filter((message) => !heard.has(message));
    const start = news.findLastIndex(({ role }) => role !== 'user') + 1;
    for (const message of news) heard.add(message);
    const requests = conversation.turn?.requests.length;

    function record(event: EventBody): void {
      const before = history.length;
      runtime.record(event);
      for (const message of history.slice(before)) heard.add(message);
    }
    function onCost(usd: number): void {
      if (usd <= agent.usd) return;
      record({ type: 'usage.added', usage: { ...NO_USAGE, costUsd: usd - agent.usd } });
      agent.usd = usd;
    }
    function onCallFinished(): void {
      countCall();
      beginStep(runtime);
    }

    const prompt = briefing(news, start, connection.takesImages);
    const { exchange } = await import('./exchange.ts');
    const stop = await exchange({ runtime, connection, prompt, record, onCost, onCallFinished }, signal);
    if (stop === 'refused') return true;
    requireAnswer(name, stop);
    return runtime.steering.length > 0 || conversation.turn?.requests.length !== requests;
  }

  async function converse(runtime: Runtime, signal: AbortSignal): Promise<void> {
    const { settings, record } = runtime;
    let [calls, restarts] = [0, 0];
    const countCall = (): void => {
      if (++calls >= settings.maxSteps) throw stepLimit(settings);
    };
    for (;;) {
      const agent = await ready(runtime, signal);
      beginStep(runtime);
      try {
        if (!(await ask(runtime, agent, countCall, signal))) return;
      } catch (error) {
        if (signal.aborted || errorCode(error) !== 'agent-died' || restarts++ === MOST_RESTARTS) throw error;
        record({ type: 'notice', text: describeError(error).message });
        record({ type: 'note', text: 'You were restarted. Check what is already done, then go on with the task.' });
      }
    }
  }

  return {
    name,
    typed,
    async work(runtime, signal) {
      if (!isIntroduced) {
        rememberAgent(home, runtime.conversation, typed);
        runtime.record({ type: 'notice', text: guarantees(name) });
        isIntroduced = true;
      }
      closePendingCalls(runtime, 'another agent took over');
      const saved = savedApproval(runtime.conversation);
      if (saved) runtime.record({ type: 'note', text: askAgain(saved) });
      for (const extension of runtime.extensions) await extension.beforeAgent?.();
      await converse(runtime, signal).finally(() => runtime.conversation.approval === saved && dropApproval(runtime));
    },
    close: async () => running?.connection.close(),
  };
}
