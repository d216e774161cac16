// Sends one streaming request and hands over its events.
import { setTimeout as sleep } from 'node:timers/promises';
import { APIError } from 'openai/core/error';
import { Stream } from 'openai/core/streaming';
import { errorCode, UserError } from '../host/errors.ts';
import { describeNetworkError, type HttpResponse, httpFetch } from '../host/http.ts';
import { headersFor } from './address.ts';
import type { Exchange } from './endpoint.ts';
import { refusalIn, refusalInStream, Transient, unreachable, wrongAddress } from './failure.ts';

export type StreamRequest<Event> = {
  url: string;
  body: object;
  onResponse?(response: HttpResponse): void;
  /** Returns false for a mere keep-alive. */
  onEvent(event: Event): unknown;
};

const LARGEST_REPLY = 256 * 2 ** 20;
const LARGEST_EVENT = 16 * 2 ** 20;
// Usage may follow the end of the reply, but a server that then holds the stream open must not hold us.
const AFTER_END_MS = 3000;
const PACE = { afterReads: 40, backlogBytes: 32_768, restMs: 30 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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
    for await (const event of eventsIn(response, exchange)) {
      const hadEnded = draft.stop;
      if (request.onEvent(event as Event) === false || hadEnded) continue;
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

// The SDK's decoder, without its client: that loads every API and Node's fetch, which takes 40 ms.
function eventsIn(response: HttpResponse, exchange: Exchange): AsyncIterable<unknown> {
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('json')) return jsonEvents(response, type.includes('ndjson'));
  const source = { body: records(response, exchange), headers: response.headers } as unknown as Response;
  const silent = { logLevel: 'off', logger: {} } as Parameters<typeof Stream.fromSSEResponse>[2];
  return Stream.fromSSEResponse(source, new AbortController(), silent);
}

/** Ollama streams lines of JSON, and some servers ignore `stream` and send the reply whole. */
async function* jsonEvents(response: HttpResponse, isLines: boolean): AsyncGenerator<unknown> {
  const texts = isLines
    ? (await import('node:readline')).createInterface({ input: response.body })
    : [await response.text()];
  for await (const text of texts) {
    const event = JSON.parse(text || '{}') as { error?: unknown };
    if (event.error) throw refusalInStream(event.error);
    yield event;
  }
}

/** Waking for every token costs more than handling it, so a long reply is read about as often as the screen is drawn. */
async function* paced(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let reads = 0;
  let restedAt = 0;
  let sinceRest = 0;
  for await (const chunk of body) {
    yield chunk;
    sinceRest += chunk.length;
    if (++reads < PACE.afterReads || performance.now() - restedAt < 2) continue;
    if (sinceRest < PACE.backlogBytes) await sleep(PACE.restMs);
    [restedAt, sinceRest] = [performance.now(), 0];
  }
}

/** The body in whole events. Given larger or smaller pieces, the decoder copies its buffer again for each one. */
async function* records({ body }: HttpResponse, { draft }: Exchange): AsyncGenerator<Buffer> {
  let unfinished: Buffer[] = [];
  let sinceEvent = 0;
  let total = 0;
  for await (const chunk of paced(body)) {
    let start = 0;
    for (let end = chunk.indexOf(10) + 1; end > 0; end = chunk.indexOf(10, end) + 1) {
      if (chunk[end] === 10) end++;
      const piece = chunk.subarray(start, end);
      const record = unfinished.length > 0 ? Buffer.concat([...unfinished, piece]) : piece;
      [start, unfinished, sinceEvent] = [end, [], 0];
      yield record;
      // The decoder hides this marker, the only sign of a whole reply from servers that send no finish reason.
      if (record.length < 20 && record.includes('[DONE]') && !draft.isEmpty()) draft.stop ??= 'end';
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
    sinceEvent += chunk.length - start;
    total += chunk.length;
    if (sinceEvent > LARGEST_EVENT || total > LARGEST_REPLY) throw tooLarge();
  }
  // The last event may lack its blank line.
  yield Buffer.concat([...unfinished, Buffer.from('\n\n')]);
}

const tooLarge = (): UserError =>
  new UserError('provider', 'The reply passed 16 MB in one event or 256 MB in all. Check the server.');
