// The authorization code flow with PKCE, answered on a loopback port.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, extractWWWAuthenticateParams, type FetchLike } from '@modelcontextprotocol/client';
import { describeError, UserError } from '../../host/errors.ts';
import { deferred } from '../../host/waiting.ts';
import type { RemoteServer } from '../../workspace/mcp-definition.ts';
import { fetchOverHttp } from './fetch.ts';
import { oauthClient } from './oauth.ts';

const PATIENCE_MINUTES = 5;

/** The refusal of a request without a token says where to log in, and for which scope. */
async function challengeOf({ url, headers }: RemoteServer, fetchFn: FetchLike): Promise<{ scope?: string }> {
  const response = await fetchFn(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** `show` is given the page for the user to open. An earlier login stays until the new one has worked. */
export async function logIn(server: RemoteServer, show: (page: URL) => void, stop: AbortSignal): Promise<void> {
  const deadline = AbortSignal.timeout(PATIENCE_MINUTES * 60_000);
  const signal = AbortSignal.any([stop, deadline]);
  const fetchFn: FetchLike = (url, init) => fetchOverHttp(url, { ...init, signal });
  const state = randomUUID();
  const answered = deferred<URLSearchParams | undefined>();
  signal.addEventListener('abort', () => answered.resolve(undefined));
  const listener = createServer((request, response) => {
    const answer = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    const isOurs = answer.get('state') === state;
    response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain' });
    if (isOurs) response.end('You can close this page and go back to devstation.', () => answered.resolve(answer));
    else response.end('This is not the login that devstation is waiting for.');
  });

  try {
    const { clientId, clientSecret, callbackPort = 0 } = server.oauth ?? {};
    await once(listener.listen(callbackPort, '127.0.0.1'), 'listening');
    const redirectUrl = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
    const visit = (page: URL): void => {
      if (!/^https?:$/.test(page.protocol)) throw new Error('its login page is not a web address');
      show(page);
    };
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const provider = oauthClient(server.url, { client }, { redirectUrl, state, visit });
    const options = { ...(await challengeOf(server, fetchFn)), serverUrl: server.url, fetchFn };
    await auth(provider, options);
    const answer = await answered.promise;
    const authorizationCode = answer?.get('code');
    if (!authorizationCode) throw new Error(`it was refused (${answer?.get('error')?.slice(0, 60)})`);
    await auth(provider, { ...options, authorizationCode, iss: answer?.get('iss') ?? undefined });
  } catch (error) {
    if (stop.aborted) throw new UserError('interrupted', 'Stopped. Nothing was stored.');
    const cause = deadline.aborted ? `no answer in ${PATIENCE_MINUTES} minutes` : describeError(error).message;
    const fix = /regist/i.test(cause) ? ' Give the server an "oauth": {"clientId": …}, or a token in "headers".' : '';
    throw new UserError('mcp', `The login failed: ${cause.slice(0, 300).replace(/\.$/, '')}.${fix}`);
  } finally {
    listener.close().closeAllConnections();
  }
}
