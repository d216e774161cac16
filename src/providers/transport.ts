// Sends one streaming request and hands over its events.

import { APIError } from 'openai/core/error';
import { errorCode } from '../host/errors.ts';
import { describeNetworkError, type HttpResponse, httpFetch } from '../host/http.ts';
import { LONGEST_TIMER_MS } from '../host/waiting.ts';
import { headersFor } from './address.ts';
import type { Exchange } from './endpoint.ts';
import { eventsIn } from './events-in.ts';
import { refusalIn, refusalInStream, Transient, unreachable, wrongAddress } from './failure.ts';

type StreamRequest<Event> = {
  url: string;
  body: object;
  onResponse?(response: HttpResponse): void;
  /** Returns false for a mere keep-alive. */
  onEvent(event: Event): unknown;
  /** After the events that came in one read. */
  afterRead?(): void;
};

// Usage may follow the end of the reply, but a server that then holds the stream open must not hold us.
const AFTER_END_MS = 3000;

/** Resolves once the adapter has set `draft.stop` and the stream has ended. */
export async function streamEvents<Event>(exchange: Exchange, request: StreamRequest<Event>): Promise<void> {
  const { endpoint, draft, signal } = exchange;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  signal.throwIfAborted();
  signal.addEventListener('abort', abort);
  let timer = setTimeout(abort, Math.min(endpoint.idleMs, LONGEST_TIMER_MS));
  try {
    const response = await post(exchange, request, controller.signal);
    request.onResponse?.(response);
    for await (const events of eventsIn(response, draft)) {
      const hadEnded = draft.stop;
      let isAlive = false;
      for (const event of [events].flat() as (Event & { error?: unknown })[]) {
        if (event?.error) throw refusalInStream(event.error);
        if (event && request.onEvent(event) !== false) isAlive = true;
      }
      request.afterRead?.();
      if (!isAlive || hadEnded) continue;
      if (draft.stop) {
        clearTimeout(timer);
        timer = setTimeout(abort, AFTER_END_MS);
      } else timer.refresh();
    }
    const isStream = /event-stream|ndjson/.test(response.headers.get('content-type') ?? '');
    if (!isStream && !draft.stop && draft.isEmpty()) throw wrongAddress(endpoint, '(its answer held no reply)');
  } catch (error) {
    if (error instanceof APIError) throw refusalInStream(error.error);
    if (error instanceof SyntaxError) throw new Transient('The server sent a malformed event');
    const isNetworkFault = /^(E[A-Z]|HPE_|ABORT_)/.test(errorCode(error) ?? '');
    if (!isNetworkFault && !controller.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
  if (draft.stop) return;
  const silence = `The model was silent for ${endpoint.idleMs / 1000} s (the idleTimeout setting)`;
  throw new Transient(controller.signal.aborted ? silence : 'The reply was cut off');
}

async function post<Event>(
  { endpoint }: Exchange,
  { url, body }: StreamRequest<Event>,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const headers = { ...headersFor(endpoint), 'content-type': 'application/json' };
  const response = await httpFetch(url, { method: 'POST', headers, body: toJson(body), signal }).catch((error) => {
    const mayPass = endpoint.hasAnswered || errorCode(error) === 'ECONNRESET';
    if (!mayPass) throw unreachable(endpoint, error);
    throw new Transient(`Cannot reach ${endpoint.baseUrl}: ${describeNetworkError(error, url)}`);
  });
  endpoint.hasAnswered = true;
  if (!response.ok) throw await refusalIn(response);
  if (response.headers.get('content-type')?.includes('html')) {
    response.body.destroy();
    throw wrongAddress(endpoint, '(it answered with a web page)');
  }
  return response;
}

/** Services refuse half a surrogate pair, which is the only thing that JSON.stringify writes as such an escape. */
function toJson(body: object): string {
  const json = JSON.stringify(body);
  if (!/\\ud[89a-f]/.test(json)) return json;
  return JSON.stringify(body, (_key, value) => (typeof value === 'string' ? value.toWellFormed() : value));
}
