// A reply as it streams in, whatever the protocol.
import { UserError } from '../host/errors.ts';
import type { StopReason } from '../journal/events.ts';
import type { Message, ToolCall } from '../journal/messages.ts';
import type { StreamEvent } from './model.ts';
import type { Tokens } from './price.ts';

export type Draft = {
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** Set once the server has said that the reply is whole. */
  stop?: StopReason;
  /** Becomes `Replay.data`. */
  replay?: unknown;
  tokens?: Tokens;
  say(text: string): void;
  think(text: string): void;
  /** The adapter appends to the arguments of the call that it gets back. */
  startCall(name: string, id?: string): ToolCall;
  isEmpty(): boolean;
};

// Several times what any model can write at once, so only a stuck one or a broken server comes near.
const LONGEST_TEXT = 4_000_000;

/** For a reply's text, its reasoning or a call's arguments, as they grow. */
export function extended(text: string, more: string): string {
  if (text.length + more.length <= LONGEST_TEXT) return text + more;
  throw new UserError('provider', 'The reply passed 4 million characters. Check the server, or use another model.');
}

export function createDraft(onEvent: (event: StreamEvent) => void): Draft {
  const draft: Draft = {
    text: '',
    reasoning: '',
    calls: [],
    say(text) {
      if (!text) return;
      draft.text = extended(draft.text, text);
      onEvent({ type: 'text.delta', text });
    },
    think(text) {
      if (!text) return;
      draft.reasoning = extended(draft.reasoning, text);
      onEvent({ type: 'reasoning.delta', text });
    },
    startCall(name, id = '') {
      const call = { id, name, arguments: '' };
      draft.calls.push(call);
      onEvent({ type: 'call.started', tool: name });
      return call;
    },
    isEmpty: () => !draft.text && !draft.reasoning && draft.calls.length === 0,
  };
  return draft;
}

// The strictest service's rule, so that the conversation can move to any other.
const PORTABLE_ID = /^[\w-]{1,40}$/;

/** The draft's calls, with ids that are unique in the conversation. */
export function finishedCalls({ calls, stop }: Draft, history: Message[]): ToolCall[] {
  if (calls.length === 0 || stop === 'refusal' || stop === 'interrupted') return [];
  const used = new Set(history.map((message) => (message.role === 'tool' ? message.callId : '')));
  return calls.map((call, index) => {
    // Counting ids, as local servers make them, would come round again once old messages are compacted away.
    const isUsable = PORTABLE_ID.test(call.id) && !used.has(call.id) && !/^\D*\d{1,3}$/.test(call.id);
    const id = isUsable ? call.id : `call_${Math.random().toString(36).slice(2)}`;
    used.add(id);
    // Even when it parses: some servers close the brackets of a call that was cut off.
    if (stop === 'length' && index === calls.length - 1) return { ...call, id, truncated: true };
    return { ...call, id, arguments: call.arguments.trim() || '{}' };
  });
}
