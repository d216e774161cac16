// The one HTTP client. Node 20's own fetch ignores proxies, gives up after 300 s and costs 30 MB to load.
import { type Agent, type ClientRequest, type IncomingMessage, type RequestOptions, request } from 'node:http';
import { getProxyForUrl } from 'proxy-from-env';
import { errorCode } from './errors.ts';

export type HttpInit = {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Resolves the host's name, so that a caller can vet the address. Behind a proxy, the proxy resolves it instead. */
  lookup?: RequestOptions['lookup'];
};

export type HttpResponse = {
  status: number;
  ok: boolean;
  headers: { get(name: string): string | null };
  body: IncomingMessage;
  /** The body as UTF-8, cut off after `maxBytes`. */
  text(maxBytes?: number): Promise<string>;
};

const CONNECT_TIMEOUT_MS = 15_000;
const LARGEST_TEXT = 32 * 2 ** 20;
// Node's default agent drops a connection after five idle seconds, which one test run outlasts.
// Without a buffer, a reader that rests stops the reading too, and what arrives meanwhile comes in one piece.
const AGENT_OPTIONS = { keepAlive: true, keepAliveMsecs: 30_000, highWaterMark: 1 };

const agents = new Map<string, Agent>();

/** Shaped like fetch, but it never follows a redirect: the next host must not get this one's key or permission. */
export async function httpFetch(address: string | URL, init: HttpInit = {}): Promise<HttpResponse> {
  const url = new URL(address);
  const { body, headers, ...options } = init;
  const agent = await agentFor(url, Boolean(init.lookup));
  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { ...options, headers: { 'user-agent': 'devstation', ...headers }, agent }, resolve);
    limitConnecting(outgoing, reject, init.signal);
    outgoing.on('error', reject).end(body);
  });
  const status = message.statusCode ?? 0;
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => message.headers[name.toLowerCase()]?.toString() ?? null },
    body: message,
    text: (maxBytes = LARGEST_TEXT) => readUpTo(message, maxBytes),
  };
}

async function agentFor(url: URL, isVetted: boolean): Promise<Agent> {
  const proxy = getProxyForUrl(url.href);
  // Vetted requests have their own pool, or they could reuse a connection whose address nobody checked.
  const pool = `${url.protocol} ${proxy} ${isVetted}`;
  const agent = agents.get(pool) ?? (await createAgent(url.protocol === 'https:', proxy));
  agents.set(pool, agent);
  return agent;
}

async function createAgent(isSecure: boolean, proxy: string): Promise<Agent> {
  if (!proxy) return new (isSecure ? await import('node:https') : await import('node:http')).Agent(AGENT_OPTIONS);
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) {
    throw new Error('the proxy must be an http:// or https:// URL');
  }
  const agent = isSecure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, AGENT_OPTIONS)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, AGENT_OPTIONS);
  // These agents guess their protocol from the call stack unless told.
  return Object.assign(agent, isSecure ? { protocol: 'https:', defaultPort: 443 } : { protocol: 'http:' });
}

/** A proxy's agent hands over its socket only once it is connected, and until then a request reports no error. */
function limitConnecting(outgoing: ClientRequest, fail: (error: unknown) => void, signal?: AbortSignal): void {
  const giveUp = (error: Error): void => {
    stopWaiting();
    outgoing.destroy(error);
    fail(error);
  };
  const onAbort = (): void => giveUp(signal?.reason);
  const timer = setTimeout(() => giveUp(timedOut('no connection', CONNECT_TIMEOUT_MS)), CONNECT_TIMEOUT_MS).unref();
  function stopWaiting(): void {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  }
  signal?.addEventListener('abort', onAbort);
  outgoing.once('close', stopWaiting);
  outgoing.once('socket', (socket) => (socket.connecting ? socket.once('connect', stopWaiting) : stopWaiting()));
}

async function readUpTo(body: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(size, maxBytes)).toString();
}

/** For a limit of our own. `lacking` is what did not come, such as "no connection". */
export const timedOut = (lacking: string, ms: number): Error => new Error(`${lacking} within ${ms / 1000} s`);

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
  ETIMEDOUT: 'the connection timed out',
  ENETUNREACH: 'the network is unreachable',
  EHOSTUNREACH: 'the host is unreachable',
  EPROTO: 'the server does not speak TLS (try http://)',
};

/** Why a request to `url` failed, as a clause that names any proxy or certificate setting to check. */
export function describeNetworkError(error: unknown, url: string): string {
  const code = errorCode(error) ?? '';
  const cause = NETWORK_CAUSES[code] ?? (error as Error).message;
  if (/CERT|SIGNATURE/.test(code)) return `${cause} (to trust a private authority, set NODE_EXTRA_CA_CERTS)`;
  return getProxyForUrl(url) ? `${cause} (through a proxy: see HTTPS_PROXY, HTTP_PROXY and NO_PROXY)` : cause;
}
