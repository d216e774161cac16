import { Readable } from 'node:stream';
import type { FetchLike } from '@modelcontextprotocol/client';
import { UserError } from '../../host/errors.ts';
import { describeNetworkError, httpFetch } from '../../host/http.ts';

const WITHOUT_BODY = [204, 205, 304];

/** Our HTTP client, with its proxies, in the shape that the MCP library expects. */
export const fetchOverHttp: FetchLike = async (address, { method, headers, body, signal } = {}) => {
  const url = new URL(address);
  const init = { method, headers: Object.fromEntries(new Headers(headers)), body: body?.toString() };
  const { status, body: message } = await httpFetch(url, { ...init, signal: signal ?? undefined }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new UserError('mcp', `cannot reach ${url.host}: ${describeNetworkError(error, url.href)}`);
  });
  const received = Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const stream = WITHOUT_BODY.includes(status) ? void message.resume() : (Readable.toWeb(message) as ReadableStream);
  return new Response(stream, { status, headers: received });
};
