// The part of the fold that builds the next request.
import type { Conversation, HistoryMark } from './conversation.ts';
import type { JournalEvent } from './events.ts';
import type { Message } from './messages.ts';

export const REWINDABLE_TURNS = 100;
const HIDDEN_OUTPUT = '[Old output hidden to save space. Call the tool again if you need it.]';
const LOST_RESULT = 'The result of this call was lost, so its outcome is unknown.';

/** A thinking signature covers everything before it, so after any edit it can never be sent again. */
const withoutReplay = (message: Message): Message =>
  message.role === 'assistant' && message.replay ? { ...message, replay: undefined } : message;

export function withoutOutput(message: Message): Message {
  if (message.role !== 'tool' || (message.text.length <= 2 * HIDDEN_OUTPUT.length && !message.images)) return message;
  return { ...message, text: HIDDEN_OUTPUT, images: undefined };
}

function rewrite(conversation: Conversation, messages: Message[]): void {
  conversation.messages = messages.map(withoutReplay);
  conversation.contextTokens = 0;
  conversation.countedMessages = 0;
}

function say(conversation: Conversation, message: Message): void {
  (conversation.pending.length > 0 ? conversation.held : conversation.messages).push(message);
}

function finishCall(conversation: Conversation, result: Extract<Message, { role: 'tool' }>): void {
  const index = conversation.pending.findIndex(({ call }) => call.id === result.callId);
  if (index < 0) return;
  conversation.pending.splice(index, 1);
  conversation.messages.push(result);
  if (conversation.pending.length === 0) conversation.messages.push(...conversation.held.splice(0));
}

function closeCalls(conversation: Conversation): void {
  for (const { call } of [...conversation.pending]) {
    finishCall(conversation, { role: 'tool', callId: call.id, text: LOST_RESULT, isError: true });
  }
}

function mark({ messages, plan, toldPlanning, contextTokens, countedMessages, context }: Conversation): HistoryMark {
  return { messages, length: messages.length, plan, toldPlanning, contextTokens, countedMessages, context };
}

function returnTo(conversation: Conversation, { length, context, ...history }: HistoryMark): void {
  Object.assign(conversation, history, { messages: history.messages.slice(0, length), approval: undefined });
  if (context !== conversation.context) rewrite(conversation, conversation.messages);
  // A turn that took up a saved approval began with calls still open.
  const last = conversation.messages.findLast((message) => message.role === 'assistant');
  const answered = new Set(conversation.messages.map((message) => message.role === 'tool' && message.callId));
  conversation.pending = (last?.calls ?? []).filter(({ id }) => !answered.has(id)).map((call) => ({ call }));
  conversation.held = [];
  closeCalls(conversation);
  conversation.seen.clear();
}

export function foldHistory(conversation: Conversation, event: JournalEvent): void {
  if ('seen' in event)
    for (const [path, fingerprint] of Object.entries(event.seen ?? {})) conversation.seen.set(path, fingerprint);
  switch (event.type) {
    case 'context.set':
      conversation.context = { system: event.system, tools: event.tools };
      rewrite(conversation, conversation.messages);
      break;
    case 'turn.started':
      conversation.marks.set(event.turn, mark(conversation));
      conversation.marks.delete(event.turn - REWINDABLE_TURNS);
      conversation.rewinds = [];
      break;
    case 'user.message':
      say(conversation, {
        role: 'user',
        text: event.attached ? `${event.text}\n\n${event.attached}` : event.text,
        images: event.images,
      });
      break;
    case 'user.command':
      say(conversation, {
        role: 'user',
        text: `I ran this myself (exit code ${event.exitCode ?? 'none: stopped'}):\n$ ${event.command}\n${event.output}`,
      });
      break;
    case 'note':
      say(conversation, { role: 'user', text: `<note>${event.text}</note>` });
      conversation.toldPlanning = event.planning ?? conversation.toldPlanning;
      break;
    case 'assistant.message':
      // Calls are still open here only if a damaged line took their results.
      closeCalls(conversation);
      conversation.messages.push({ role: 'assistant', text: event.text, calls: event.calls, replay: event.replay });
      conversation.pending = event.calls.map((call) => ({ call }));
      if (event.usage.input > 0) {
        conversation.contextTokens = event.usage.input + event.usage.output;
        conversation.countedMessages = conversation.messages.length;
      }
      break;
    case 'tool.started': {
      const entry = conversation.pending.find(({ call }) => call.id === event.callId);
      if (entry) entry.started = { subject: event.subject, writes: event.writes };
      break;
    }
    case 'tool.finished': {
      const { callId, text, isError, images } = event;
      finishCall(conversation, { role: 'tool', callId, text, isError, images });
      conversation.plan = event.plan ?? conversation.plan;
      break;
    }
    case 'output.hidden':
      rewrite(
        conversation,
        conversation.messages.map((message, index) => (index < event.before ? withoutOutput(message) : message)),
      );
      // A file that the model can no longer see must be read again before it is overwritten.
      conversation.seen.clear();
      break;
    case 'history.compacted':
      rewrite(conversation, [{ role: 'user', text: event.text }, ...conversation.messages.slice(event.before)]);
      conversation.toldPlanning = conversation.mode === 'plan';
      conversation.seen.clear();
      break;
    case 'history.rewound': {
      const target = conversation.marks.get(event.turn);
      conversation.rewinds.push(mark(conversation));
      if (target) returnTo(conversation, target);
      break;
    }
    case 'history.restored': {
      const target = conversation.rewinds.pop();
      if (target) returnTo(conversation, target);
      break;
    }
  }
}
