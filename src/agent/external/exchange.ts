// One prompt to the agent, up to its answer.
import type { ContentBlock, StopReason } from '@agentclientprotocol/sdk';
import type { EventBody } from '../../journal/events.ts';
import { declined } from '../gate.ts';
import type { Runtime } from '../runtime.ts';
import type { Connection, Listener } from './connection.ts';
import { answerRequest, CANCELLED } from './permission.ts';
import { createScribe } from './scribe.ts';

type Exchange = {
  runtime: Runtime;
  connection: Connection;
  prompt: ContentBlock[];
  record(event: EventBody): void;
  onCost(usd: number): void;
  /** What it throws ends the exchange. */
  onCallFinished(): void;
};

const MALFORMED = 'The agent sent a malformed protocol message, which was ignored.';

const PLAIN_NO = declined({ answer: 'no' }).message;

/** `refused`: the agent has yet to hear why a call was refused. */
export async function exchange(options: Exchange, signal: AbortSignal): Promise<StopReason | 'refused'> {
  const { runtime, connection, prompt } = options;
  const [ending, answered] = [new AbortController(), new AbortController()];
  const stopped = AbortSignal.any([signal, ending.signal]);
  const moot = AbortSignal.any([stopped, answered.signal]);
  const scribe = createScribe(options);
  /** One question at a time, so that a saved approval is the only one open. */
  let questions: Promise<unknown> = Promise.resolve();
  let hasComplained = false;
  let isSilenced = false;
  let hasFeedback = false;

  /** A rejection carries no words, so they follow as a note. Some agents stop dead until they get it. */
  function onRefusal({ code, message }: { code: string; message: string }): void {
    runtime.record({ type: 'note', text: message });
    isSilenced = true;
    hasFeedback ||= code === 'declined' && message !== PLAIN_NO;
    options.onCallFinished();
  }

  function guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      ending.abort(error);
    }
  }

  const listener: Listener = {
    update(update) {
      if (update.sessionUpdate === 'agent_message_chunk') isSilenced = false;
      guarded(() => scribe.update(update));
    },
    permit(request) {
      const answer = questions
        .then(() => (moot.aborted ? CANCELLED : answerRequest({ runtime, scribe, onRefusal }, request, moot)))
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
  return isSilenced || hasFeedback ? 'refused' : result.value;
}
