// An agent that can also be reached from elsewhere. Every front end and the library open conversations through this.
import { type Agent, type AgentOptions, openAgent } from '../agent/agent.ts';
import type { Extension } from '../agent/extension.ts';
import { TurnEnd } from '../agent/runtime.ts';
import type { Flags } from '../command/command.ts';
import { UserError } from '../host/errors.ts';
import type { AgentEvent, UserInput } from '../journal/events.ts';
import { isSuspended } from '../journal/fold-turn.ts';
import type { Receipt } from '../journal/receipt.ts';
import { createApprovals } from './approvals.ts';
import { announceStart } from './detach.ts';
import { listen } from './mailbox.ts';
import { BUSY, checkMessage, type Effect, type Message, notRunning } from './message.ts';
import { readTerms, termsSaver } from './terms.ts';

export type LiveOptions = Omit<AgentOptions, 'extension'> & {
  /** The limits among them are kept for whoever continues the conversation. */
  flags: Flags;
  /** The message that a stored conversation is opened for. It is checked once the lock is held. */
  message?: Message;
  /** For a front end that stays between turns: steers with the text or starts a turn. Without text it carries on. */
  onInput?(input?: UserInput): void;
};

export type LiveAgent = Agent & { accept(message: Message): Promise<Effect> };

/** Files are touched only this long after a start, when the first request is out. Messages wait until then. */
const AFTER_START_MS = 100;
/** A session may have other work to finish before the turn that a message asks for. */
const LONGEST_WAIT_MS = 3000;

function nextEvent(agent: Agent, ...types: AgentEvent['type'][]): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(done, LONGEST_WAIT_MS).unref();
    const stop = agent.subscribe(({ type }) => types.includes(type) && done());
    function done(): void {
      clearTimeout(timer);
      stop();
      resolve();
    }
  });
}

export async function openLive({ flags, message, onInput, ...options }: LiveOptions): Promise<LiveAgent> {
  const approvals = createApprovals(options.approver, message?.type === 'answer' ? message : undefined);
  let running = false;
  let pausing = false;
  let hasRun = false;
  /** Sent during this turn and not yet in the journal. */
  let unheard: UserInput[] = [];

  const extension: Extension = {
    turnStarted: () => {
      hasRun = true;
      saving.refresh();
    },
    beforeStep() {
      if (pausing) throw new TurnEnd('blocked', 'Paused. Resume to go on.', 'paused');
      unheard = [];
    },
    beforeTool: async ({ call }) => approvals.holdToRefusal(call.id, agent.record),
    turnEnding: async () => saveTerms(),
  };
  const agent = await openAgent({ ...options, extension, approver: approvals.approver });
  const { conversation } = agent;
  let { env } = flags;
  try {
    if (message) checkMessage(conversation, message);
    // However it ended, a conversation keeps its environment, whose secrets may be in its files by now.
    if (options.id) env ??= readTerms(options.workspace, conversation).flags.env;
    if (env && env !== 'none') await agent.useEnvironment(String(env));
    if (isSuspended(conversation.turn)) agent.grants.push(...readTerms(options.workspace, conversation).grants);
  } catch (error) {
    await agent.close();
    throw error;
  }
  const saveTerms = termsSaver(options.workspace, conversation, { ...flags, env }, agent.grants);
  const saving = setTimeout(() => hasRun && saveTerms(), AFTER_START_MS).unref();

  const busy = (): UserError =>
    new UserError(
      BUSY,
      `Conversation ${conversation.id} is open in process ${process.pid}, which cannot take that now.`,
    );

  /** Replies only once the journal shows the turn, so that a `watch` that follows does not see the one before. */
  async function startTurn(input?: UserInput): Promise<void> {
    if (!onInput) throw busy();
    const started = nextEvent(agent, 'turn.started');
    onInput(input);
    await started;
  }

  async function send(input: UserInput): Promise<Effect> {
    if (!running) return startTurn(input).then(() => 'started');
    if (onInput) onInput(input);
    else {
      unheard.push(input);
      agent.steer(input);
    }
    return 'steered';
  }

  function pause(): Effect {
    if (!running) throw onInput ? notRunning(conversation.id) : busy();
    if (!pausing) agent.record({ type: 'notice', text: 'Pausing before the next step.' });
    pausing = true;
    return 'pausing';
  }

  async function resume(): Promise<Effect> {
    if (conversation.turn?.error?.code === 'paused') await startTurn();
    else if (!pausing) throw new UserError('not-paused', `Conversation ${conversation.id} is not paused.`);
    else agent.record({ type: 'notice', text: 'The pause was called off.' });
    pausing = false;
    return 'resumed';
  }

  async function accept(message: Message): Promise<Effect> {
    checkMessage(conversation, message);
    if (message.type === 'send') return send({ text: message.text });
    if (message.type !== 'answer') return message.type === 'pause' ? pause() : resume();
    if (!approvals.settle(message.answer)) throw busy();
    await nextEvent(agent, 'approval.answered', 'turn.ended');
    return 'answered';
  }

  async function runTurn(input: UserInput | undefined, signal: AbortSignal): Promise<Receipt> {
    running = true;
    const receipt = await agent.runTurn(input, signal).finally(() => {
      running = false;
      pausing = false;
    });
    // Text that came too late for the turn is never dropped.
    const late = unheard.splice(0);
    for (const text of late) agent.record({ type: 'user.message', ...text });
    return late.length > 0 && receipt.outcome === 'done' ? runTurn(undefined, signal) : receipt;
  }

  let stopListening: (() => void) | undefined;
  const starting = setTimeout(() => {
    stopListening = listen(conversation.id, accept);
  }, AFTER_START_MS).unref();
  announceStart(agent);

  return {
    ...agent,
    accept,
    runTurn,
    close() {
      for (const timer of [starting, saving]) clearTimeout(timer);
      stopListening?.();
      return agent.close();
    },
  };
}
