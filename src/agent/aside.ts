import { maskSecrets } from '../host/secrets.ts';
import type { Reply } from '../journal/events.ts';
import type { Runtime } from './runtime.ts';
import { textTokens } from './size.ts';

type Aside = { system: string; text: string; maxOutput: number };

/** One request beside the conversation and within its budget. Only its cost is recorded. */
export async function askAside(
  runtime: Runtime,
  { system, text, maxOutput }: Aside,
  signal: AbortSignal,
): Promise<Reply> {
  const { model, conversation, budget, record, emit } = runtime;
  const request = {
    system,
    tools: [],
    messages: [{ role: 'user' as const, text: maskSecrets(text.toWellFormed()) }],
    cacheKey: conversation.id,
    maxOutput: Math.min(maxOutput, model.maxOutput),
  };
  const total = textTokens(system + text);
  emit({ type: 'request.started' });
  const reply = await budget.complete({ model, request, size: { total, guessed: total } }, signal, (event) => {
    if (event.type === 'request.retry') record(event);
  });
  record({ type: 'usage.added', usage: reply.usage });
  signal.throwIfAborted();
  return reply;
}
