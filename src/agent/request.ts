import { errorCode } from '../host/errors.ts';
import type { Reply } from '../journal/events.ts';
import type { Runtime } from './runtime.ts';
import { fixedTokens, messagesTokens, requestTokens } from './size.ts';

/** The share of the window at which history shrinks, which leaves room for the reply. */
const FULL = 0.8;
const MOST_OVERFLOWS = 3;
const ASSUMED_WINDOW = 256_000;

function send(runtime: Runtime, signal: AbortSignal): Promise<Reply> {
  const { conversation, model } = runtime;
  const size = requestTokens(conversation);
  const room = (model.contextWindow ?? Number.POSITIVE_INFINITY) - size.total;
  const request = {
    system: conversation.context?.system ?? '',
    tools: conversation.context?.tools ?? [],
    messages: conversation.messages,
    cacheKey: conversation.id,
    maxOutput: room < model.maxOutput ? Math.max(room, 256) : undefined,
  };
  runtime.emit({ type: 'request.started' });
  return runtime.budget.complete({ model, request, size }, signal, (event) =>
    event.type === 'request.retry' ? runtime.record(event) : runtime.emit(event),
  );
}

/** For a server that neither states a window nor refuses. It always has room for what the user asked. */
function assumedWindow({ turn }: Runtime['conversation']): number {
  return (
    ASSUMED_WINDOW +
    (turn?.requests ?? []).reduce((sum, { text, attached = '' }) => sum + text.length + attached.length, 0)
  );
}

/** One reply from the model, after shrinking the history if it would not fit. */
export async function requestReply(runtime: Runtime, signal: AbortSignal): Promise<Reply> {
  let window = runtime.model.contextWindow ?? assumedWindow(runtime.conversation);
  for (let overflows = 0; ; overflows++) {
    if (overflows > 0 || requestTokens(runtime.conversation).total > window * FULL) {
      const { makeRoom } = await import('./compaction.ts');
      await makeRoom(runtime, window, signal);
    }
    try {
      return await send(runtime, signal);
    } catch (error) {
      if (errorCode(error) !== 'context-overflow' || overflows === MOST_OVERFLOWS) throw error;
      // The refusal shows that the window is smaller than this request, whatever we believed.
      const { conversation } = runtime;
      const refused = Math.max(
        requestTokens(conversation).total,
        fixedTokens(conversation) + messagesTokens(conversation.messages),
      );
      window = Math.min(runtime.model.contextWindow ?? refused, refused);
    }
  }
}
