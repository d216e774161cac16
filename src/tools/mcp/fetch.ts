import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { UserError } from '../../host/errors.ts';
import { describeNetworkError, httpFetch } from '../../host/http.ts';
import { LARGEST_MESSAGE, TOO_LARGE } from './transport.ts';

const WITHOUT_BODY = [204, 205, 304];

/** The library keeps all of a message until its end. In a stream of events, a blank line ends one. */
function limitMessages(body: IncomingMessage, onTooLarge?: () => void): void {
  const isEvents = body.headers['content-type']?.includes('event-stream');
  let size = 0;
  body.on('data', (chunk: Buffer) => {
    size = isEvents && (chunk.includes('\n\n') || chunk.includes('\n\r\n')) ? 0 : size + chunk.length;
    if (size <= LARGEST_MESSAGE) return;
    body.destroy(new UserError('mcp', TOO_LARGE));
    onTooLarge?.();
  });
}

/** Our HTTP client, with its proxies, in the shape that the MCP library expects. */
export async function fetchOverHttp(
  address: string | URL,
  { method, headers, body, signal }: RequestInit = {},
  onTooLarge?: () => void,
): Promise<Response> {
  const url = new URL(address);
  const init = { method, headers: Object.fromEntries(new Headers(headers)), body: body?.toString() };
  const { status, body: message } = await httpFetch(url, { ...init, signal: signal ?? undefined }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new UserError('mcp', `cannot reach ${url.host}: ${describeNetworkError(error, url.href)}`);
  });
  const received = Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const stream = WITHOUT_BODY.includes(status) ? void message.resume() : (Readable.toWeb(message) as ReadableStream);
  limitMessages(message, onTooLarge);
  return new Response(stream, { status, headers: received });
}
