// devstation as a library. The terminal front ends open their conversations the same way, through `openLive`.

import { EventEmitter, on } from 'node:events';
import type { Approver } from './agent/agent.ts';
import { savedAt } from './agent/gate.ts';
import type { Flags } from './command/command.ts';
import { settingsWithFlags } from './command/flag-settings.ts';
import { type LiveAgent, openLive } from './control/live.ts';
import { isMessage } from './control/message.ts';
import { UserError } from './host/errors.ts';
import { findWorkspace } from './host/paths.ts';
import { LONGEST_TIMER_MS } from './host/waiting.ts';
import type { AgentEvent, ApprovalAnswer, ApprovalRequest, Mode } from './journal/events.ts';
import type { Receipt } from './journal/receipt.ts';
import { resolveId } from './journal/store.ts';

export type { AgentEvent, ApprovalRequest, Mode, Receipt };
export { UserError };

/** What is left out comes from the user's settings, as it does for the command. */
export type ConversationOptions = {
  /** Default: the current folder. */
  directory?: string;
  /** A stored conversation to continue, by id or prefix. Default: a new one. */
  id?: string;
  mode?: Mode;
  model?: string;
  effort?: string;
  /** In dollars. */
  budget?: number;
  maxSteps?: number;
  /** A shell command that must pass before a turn is done. */
  check?: string;
  sandbox?: false;
};

/**
 * While it is iterated, an approval waits for `answer`, and leaving the loop interrupts the turn.
 * A turn that nobody iterates ends at an approval as `needs-approval`.
 */
export type Turn = AsyncIterable<AgentEvent> & {
  /** A turn that fails has an outcome too. It rejects only if no turn could start, as with no model set up. */
  receipt: Promise<Receipt>;
};

export type Conversation = {
  readonly id: string;
  /** Starts a turn. Without text it carries on where the conversation stopped. */
  run(text?: string, options?: { signal?: AbortSignal }): Turn;
  /** `approval` is the `approval.requested` event. Rejects if that one is no longer open. */
  answer(approval: ApprovalRequest, answer: ApprovalAnswer['answer'], instead?: string): Promise<void>;
  /** Adds text to the running turn, before its next step. */
  steer(text: string): Promise<void>;
  /** Ends the running turn before its next step. */
  pause(): Promise<void>;
  /** Interrupts a running turn, ends its commands and releases the conversation. */
  close(): Promise<void>;
};

type Running = { stop: AbortController; isIterated: boolean; receipt: Promise<unknown> };

const MODES = [undefined, 'normal', 'auto', 'plan'];

function flagsOf({ model, effort, budget, maxSteps, check, sandbox }: ConversationOptions): Flags {
  const limits = { budget: budget?.toString(), 'max-steps': maxSteps?.toString() };
  return { model, effort, check, ...limits, 'no-sandbox': sandbox === false || undefined };
}

/** Only a message or an interruption ends this wait. The timer keeps the process alive for one. */
function untilAborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve(undefined);
    const timer = setInterval(() => {}, LONGEST_TIMER_MS);
    signal.addEventListener('abort', () => resolve(void clearInterval(timer)));
  });
}

function startTurn(agent: LiveAgent, text: string | undefined, signal: AbortSignal | undefined): Turn & Running {
  const stop = new AbortController();
  const emitter = new EventEmitter();
  const queue = on(emitter, 'event');
  const unsubscribe = agent.subscribe((event) => emitter.emit('event', structuredClone(event)));
  const receipt = agent
    .runTurn(text ? { text } : undefined, AbortSignal.any([stop.signal, signal ?? stop.signal]))
    .then((result) => structuredClone(result))
    .finally(() => {
      unsubscribe();
      emitter.emit('event');
    });
  const turn = {
    stop,
    receipt,
    isIterated: false,
    async *[Symbol.asyncIterator](): AsyncGenerator<AgentEvent> {
      if (turn.isIterated) throw new UserError('usage', "A turn's events can be iterated only once.");
      turn.isIterated = true;
      try {
        for await (const [event] of queue) {
          if (!event) break;
          yield event;
        }
      } finally {
        stop.abort();
        await receipt;
      }
    },
  };
  return turn;
}

export async function startConversation(options: ConversationOptions = {}): Promise<Conversation> {
  const { mode, model } = options;
  if (!MODES.includes(mode)) throw new UserError('usage', `The mode must be normal, auto or plan, not "${mode}".`);
  const workspace = findWorkspace(options.directory ?? '.');
  const flags = flagsOf(options);
  const { settings } = await settingsWithFlags(workspace, flags);
  const id = options.id === undefined ? undefined : resolveId(workspace, options.id);
  const effortIsFlag = Boolean(options.effort);
  let running: Running | undefined;
  let closed: Promise<void> | undefined;
  const approver: Approver = (request, signal) =>
    running?.isIterated ? untilAborted(signal) : Promise.reject(savedAt(request));
  const agent = await openLive({ workspace, settings, flags, front: 'run', id, mode, model, effortIsFlag, approver });

  async function tell(message: unknown): Promise<void> {
    if (!isMessage(message))
      throw new UserError('usage', 'Give text to steer with, and yes, no or always as an answer.');
    if (!running) throw new UserError('not-running', 'No turn is running. Start one with run().');
    await agent.accept(message);
  }

  return {
    id: agent.conversation.id,
    run(text, { signal } = {}) {
      if (closed) throw new UserError('usage', 'This conversation is closed. Open it again with its id.');
      if (running) throw new UserError('usage', 'A turn is running. Await its receipt first, or use steer().');
      const turn = startTurn(agent, text, signal);
      const ended = (): void => {
        running = undefined;
      };
      running = turn;
      turn.receipt.then(ended, ended);
      return turn;
    },
    answer: (approval, answer, feedback) => tell({ type: 'answer', approval, answer: { answer, feedback } }),
    steer: (text) => tell({ type: 'send', text }),
    pause: () => tell({ type: 'pause' }),
    close() {
      running?.stop.abort();
      closed ??= Promise.allSettled([running?.receipt]).then(agent.close);
      return closed;
    },
  };
}
