// One reply from a model: attempts, waits between them, and the bill.
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../host/errors.ts';
import type { Reply } from '../journal/events.ts';
import type { Usage } from '../journal/messages.ts';
import { adaptTo } from './adapt.ts';
import { createDraft, finishedCalls } from './draft.ts';
import { type Endpoint, type Exchange, longestReply, PATIENCE, type Patience } from './endpoint.ts';
import { isFailedCall, isOverflow, judge, Outage, Refusal, Transient, windowNamedIn } from './failure.ts';
import { tidyHistory } from './history.ts';
import type { ModelRequest, StreamEvent } from './model.ts';
import type { Protocol } from './presets.ts';
import { costOf, type Tokens } from './price.ts';

const ADAPTERS: Record<Protocol, () => Promise<{ send(exchange: Exchange): Promise<void> }>> = {
  chat: () => import('./protocols/chat.ts'),
  responses: () => import('./protocols/responses.ts'),
  messages: () => import('./protocols/messages.ts'),
  ollama: () => import('./protocols/ollama.ts'),
  embedded: () => import('./local/protocol.ts'),
};

const FIRST_WAIT_MS = 500;
const CHARACTERS_PER_TOKEN = 4;

export async function complete(
  endpoint: Endpoint,
  request: ModelRequest,
  signal: AbortSignal,
  onEvent: (event: StreamEvent) => void,
): Promise<Reply> {
  // Attempts that failed after the provider had counted their tokens.
  let wastedUsd = 0;
  for (let attempt = 1; ; attempt++) {
    const draft = createDraft(onEvent);
    const messages = tidyHistory(request.messages, endpoint);
    const exchange = {
      endpoint,
      request: { ...request, messages, maxOutput: capOf(endpoint, request) },
      draft,
      signal,
    };
    try {
      await (await ADAPTERS[endpoint.protocol]()).send(exchange);
    } catch (error) {
      if (!signal.aborted) {
        const fault = faultOf(error, exchange);
        const waitMs = waitAfter(fault, attempt, endpoint.patience);
        wastedUsd += (draft.tokens && costOf(endpoint.facts.price, draft.tokens)) ?? 0;
        onEvent({ type: 'request.retry', attempt, waitMs, reason: fault.message });
        // An abort ends the wait, and the next attempt then returns at once.
        await sleep(waitMs, undefined, { signal }).catch(() => {});
        continue;
      }
    }
    if (signal.aborted) draft.stop = 'interrupted';
    return replyOf(exchange, wastedUsd);
  }
}

/** Undefined leaves it to the server, whose limit for a model that we do not know may be below any guess. */
function capOf({ facts, protocol }: Endpoint, { maxOutput }: ModelRequest): number | undefined {
  const cap = maxOutput ?? (protocol === 'messages' ? longestReply(facts) : facts.maxOutput);
  return cap && Math.min(cap, longestReply(facts));
}

/** Throws unless another attempt could succeed. */
function faultOf(error: unknown, exchange: Exchange): Transient {
  if (error instanceof Transient) return error;
  if (!(error instanceof Refusal)) throw error;
  // Its body quotes the model, so it could pass for any other refusal.
  if (isFailedCall(error)) return new Transient(`The server could not use the model's call (${error.message})`);
  const { endpoint } = exchange;
  if (isOverflow(error)) endpoint.facts.contextWindow = windowNamedIn(error) ?? endpoint.facts.contextWindow;
  const change = adaptTo(error, exchange);
  const verdict = change ? new Transient(change, 0) : judge(error, endpoint);
  if (verdict instanceof UserError) throw verdict;
  return verdict;
}

function waitAfter({ message, waitMs, finalCode }: Transient, attempt: number, patience: Patience): number {
  if (waitMs !== undefined && waitMs > patience.longestWaitMs) {
    const minutes = Math.ceil(waitMs / 60_000);
    const time = minutes < 120 ? `${minutes} minute${minutes > 1 ? 's' : ''}` : `${Math.round(minutes / 60)} hours`;
    throw new Outage('blocked', `${message} and asks for a wait of ${time}`, 'Resume then, or use another model');
  }
  // A wait of 0 follows a change to the request, which deserves its try.
  if (attempt >= (waitMs === 0 ? PATIENCE.full : patience).attempts) {
    throw new Outage(finalCode, message, `Gave up after ${attempt} attempts; resume later, or use another model`);
  }
  // The jitter keeps parallel runs from returning all at once.
  return waitMs ?? Math.round(FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 - Math.random() / 4));
}

function replyOf(exchange: Exchange, wastedUsd: number): Reply {
  const { endpoint, request, draft } = exchange;
  const { text, reasoning, replay, stop = 'end' } = draft;
  const isReplayable = replay !== undefined && stop !== 'interrupted' && stop !== 'refusal';
  return {
    text,
    reasoning: reasoning || undefined,
    calls: finishedCalls(draft, request.messages),
    replay: isReplayable ? { provider: endpoint.provider, model: endpoint.model, data: replay } : undefined,
    stop,
    usage: usageOf(exchange, wastedUsd),
  };
}

function usageOf(exchange: Exchange, wastedUsd: number): Usage {
  const { tokens: counted, stop } = exchange.draft;
  let tokens = counted ?? estimateTokens(exchange);
  if (stop === 'interrupted') tokens = { ...tokens, output: estimateTokens(exchange).output };
  const cost = costOf(exchange.endpoint.facts.price, tokens);
  const { input, cached, output } = tokens;
  return { input, cached, output, costUsd: cost === null ? null : cost + wastedUsd };
}

/** An interrupted reply is billed but never counted for us, and some servers count nothing. */
function estimateTokens({ request, draft }: Exchange): Tokens {
  const size = (value: unknown): number => {
    const json = JSON.stringify(value, (key, field) => (key === 'images' || key === 'replay' ? undefined : field));
    return draft.isEmpty() ? 0 : Math.ceil(json.length / CHARACTERS_PER_TOKEN);
  };
  return { input: size(request), cached: 0, written: 0, output: size([draft.text, draft.reasoning, draft.calls]) };
}
