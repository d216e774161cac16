// One prompt to the agent, up to its answer.
import type { ContentBlock, StopReason } from '@agentclientprotocol/sdk';
import type { EventBody } from '../../journal/events.ts';
import type { Runtime } from '../runtime.ts';
import type { Connection, Listener } from './connection.ts';
import { answerRequest, CANCELLED } from './permission.ts';
import { createScribe } from './scribe.ts';

export type Exchange = {
  runtime: Runtime;
  connection: Connection;
  prompt: ContentBlock[];
  record(event: EventBody): void;
  onCost(usd: number): void;
  /** What it throws ends the exchange. */
  onCallFinished(): void;
};

const MALFORMED = 'The agent sent a malformed protocol message, which was ignored.';

export async function exchange(options: Exchange, signal: AbortSignal): Promise<StopReason> {
  const { runtime, connection, prompt } = options;
  const [ending, answered] = [new AbortController(), new AbortController()];
  const stopped = AbortSignal.any([signal, ending.signal]);
  const moot = AbortSignal.any([stopped, answered.signal]);
  const scribe = createScribe(options);
  /** One question at a time, so that a saved approval is the only one open. */
  let questions: Promise<unknown> = Promise.resolve();
  let hasComplained = false;

  function guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      ending.abort(error);
    }
  }

  const listener: Listener = {
    update: (update) => guarded(() => scribe.update(update)),
    permit(request) {
      const answer = questions
        .then(() => (moot.aborted ? CANCELLED : answerRequest({ runtime, scribe }, request, moot)))
        .catch((error) => {
          if (!answered.signal.aborted) ending.abort(error);
          return CANCELLED;
        });
      questions = answer;
      return answer;
    },
    malformed() {
      if (!hasComplained) guarded(() => runtime.record({ type: 'notice', text: MALFORMED }));
      hasComplained = true;
    },
  };

  runtime.emit({ type: 'request.started' });
  const [result] = await Promise.allSettled([connection.prompt(prompt, listener, stopped)]);
  answered.abort();
  await questions;
  scribe.settle(signal.aborted || result.status === 'rejected' ? 'interrupted' : 'end');
  stopped.throwIfAborted();
  if (result.status === 'rejected') throw result.reason;
  return result.value;
}
