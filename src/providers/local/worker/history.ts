import type { Message } from '../../../journal/messages.ts';
import type { Call, HistoryItem, Response, Segment } from './library.ts';

/** A reply exactly as the model wrote it. Spelled any other way, it would have to be evaluated again. */
type Verbatim = { segments: Segment[]; rawCalls: unknown[] };

export function verbatimOf({ fullResponse, functionCalls = [] }: Response): Verbatim | undefined {
  const isPlainText = functionCalls.length === 0 && fullResponse.every((segment) => typeof segment === 'string');
  return isPlainText ? undefined : { segments: fullResponse, rawCalls: functionCalls.map(({ raw }) => raw) };
}

/** To the library, all the steps of a turn are one response, and a call holds its own result. */
export function historyOf(system: string, messages: Message[]): HistoryItem[] {
  const history: HistoryItem[] = [{ type: 'system', text: system }];
  const results = new Map(messages.flatMap((entry) => (entry.role === 'tool' ? [[entry.callId, entry.text]] : [])));

  function response(): (Segment | Call)[] {
    const last = history.at(-1);
    if (last?.type === 'model') return last.response;
    history.push({ type: 'model', response: [] });
    return response();
  }

  for (const message of messages) {
    if (message.role === 'user') history.push({ type: 'user', text: message.text });
    if (message.role !== 'assistant') continue;
    const verbatim = message.replay?.data as Verbatim | undefined;
    const calls = message.calls.map(
      (call, index): Call => ({
        type: 'functionCall',
        name: call.name,
        params: JSON.parse(call.arguments),
        result: results.get(call.id) ?? '',
        rawCall: verbatim?.rawCalls[index],
        startsNewChunk: index === 0,
      }),
    );
    response().push(...(verbatim?.segments ?? [message.text].filter(Boolean)), ...calls);
  }
  // The reply to come.
  response();
  return history;
}
