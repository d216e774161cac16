// A response's body as parsed events.
import { setTimeout as sleep } from 'node:timers/promises';
import { Stream } from 'openai/core/streaming';
import { UserError } from '../host/errors.ts';
import type { HttpResponse } from '../host/http.ts';
import type { Draft } from './draft.ts';

const LARGEST_REPLY = 256 * 2 ** 20;
const LARGEST_EVENT = 16 * 2 ** 20;
const PACE = { afterReads: 40, backlogBytes: 32_768, restMs: 30 };
const RUN_OF_EVENTS = /(?<=^|\n\n)(?:(?:event: [^\n]*\n)?data: \{[^\n]*\}\n\n){2,}/g;
const BETWEEN_EVENTS = /\n\n(?:event: [^\n]*\n)?data: /g;

/** Each item is an event or a list of them. */
export function eventsIn(response: HttpResponse, draft: Draft): AsyncIterable<unknown> {
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('json')) return jsonEvents(response, type.includes('ndjson'));
  // The SDK's decoder, without its client: that loads every API and Node's fetch, which takes 40 ms.
  const source = { body: wholeEvents(response, draft), headers: response.headers } as unknown as Response;
  const silent = { logLevel: 'off', logger: {} } as Parameters<typeof Stream.fromSSEResponse>[2];
  return Stream.fromSSEResponse(source, new AbortController(), silent);
}

/** Ollama streams lines of JSON, and some servers ignore `stream` and send the reply whole. */
async function* jsonEvents({ body }: HttpResponse, isLines: boolean): AsyncGenerator<unknown> {
  let unfinished = '';
  let total = 0;
  for await (const text of body.setEncoding('utf8') as AsyncIterable<string>) {
    total += text.length;
    const end = isLines ? text.lastIndexOf('\n') + 1 : 0;
    const lines = end > 0 ? (unfinished + text.slice(0, end)).split('\n') : [];
    unfinished = (end > 0 ? '' : unfinished) + text.slice(end);
    checkSize(unfinished.length, total);
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (unfinished.trim()) yield JSON.parse(unfinished);
}

function checkSize(event: number, total: number): void {
  if (event <= LARGEST_EVENT && total <= LARGEST_REPLY) return;
  throw new UserError('provider', 'The reply passed 16 MB in one event or 256 MB in all. Check the server.');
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

/** The decoder's cost is by the event, so plain events that came in one read go to it as one that holds their list. */
const joined = (events: string): string =>
  events.replace(
    RUN_OF_EVENTS,
    (run) => `data: [${run.slice(run.search(/^data: /m) + 6, -2).replace(BETWEEN_EVENTS, ',')}]\n\n`,
  );

/** The decoder hides this marker, the only sign of a whole reply from servers that send no finish reason. */
function noticeEnd(events: string, draft: Draft): void {
  if (/(^|\n)data: ?\[DONE]/.test(events) && !draft.isEmpty()) draft.stop ??= 'end';
}

/** Given part of an event, the decoder would copy its buffer again for each piece. */
async function* wholeEvents({ body }: HttpResponse, draft: Draft): AsyncGenerator<Buffer> {
  // Latin-1 keeps every byte as it is, also half of a character.
  let unfinished = '';
  let total = 0;
  for await (const chunk of paced(body)) {
    total += chunk.length;
    unfinished += chunk.toString('latin1');
    checkSize(unfinished.length, total);
    if (!chunk.includes(10)) continue;
    const text = unfinished.replaceAll('\r\n', '\n');
    const end = text.lastIndexOf('\n\n');
    if (end < 0) continue;
    const events = text.slice(0, end + 2);
    unfinished = text.slice(end + 2);
    yield Buffer.from(joined(events), 'latin1');
    noticeEnd(events, draft);
  }
  // The last event may lack its blank line.
  yield Buffer.from(`${unfinished}\n\n`, 'latin1');
  noticeEnd(unfinished, draft);
}
