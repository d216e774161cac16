// Puts replies on the wire, with the faults that a step asks for.
import { once } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const STREAM_HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' };

export function sendJson(res, status, body, headers) {
  res.writeHead(status, { 'content-type': 'application/json', ...headers });
  res.end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** Events as a server-sent stream. A string is sent as bare data. */
export const sse = (events) =>
  events
    .map((event) => {
      const data = typeof event === 'string' ? event : JSON.stringify(event);
      return `${event.type ? `event: ${event.type}\n` : ''}data: ${data}\n\n`;
    })
    .join('');

export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

export async function streamReply(res, reply, turn, request) {
  res.writeHead(200, STREAM_HEADERS).write(sse(reply.head));
  const size = turn.chunk ?? turn.text.length;
  const count = turn.text ? Math.ceil(turn.text.length / size) : 0;
  const began = performance.now();
  for (let n = 0; n <= count && !res.destroyed; n++) {
    if (n === turn.dropAfter) return void res.write('\n', () => res.socket?.end());
    if (n === turn.endAfter) return void res.end();
    if (n === turn.errorAfter) return void res.end(sse([reply.failure(turn.error)]));
    if (n === turn.hangAfter) await hang(res, reply, turn);
    if (n === count) break;
    const early = turn.perSecond ? began + (n * 1000) / turn.perSecond - performance.now() : 0;
    if (early > 0) await sleep(early);
    res.write(sse([reply.delta(turn.text.slice(n * size, (n + 1) * size))]));
  }
  request.doneAt = performance.now();
  res.end(sse(reply.tail));
}

async function hang(res, reply, { until, keepAliveMs }) {
  const timer = keepAliveMs && setInterval(() => res.write(reply.keepAlive ?? ': keep-alive\n\n'), keepAliveMs);
  await Promise.race([once(res, 'close'), until ?? new Promise(() => {})]);
  clearInterval(timer);
}

export async function replayStream(res, { sse: recording, chunk }, request) {
  const bytes = Buffer.from(recording);
  const size = chunk ?? bytes.length;
  res.writeHead(200, STREAM_HEADERS);
  for (let start = 0; start < bytes.length; start += size) {
    res.write(bytes.subarray(start, start + size));
    await nextTurn();
  }
  request.doneAt = performance.now();
  res.end();
}
