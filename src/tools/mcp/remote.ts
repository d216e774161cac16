import { type FetchLike, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { RemoteServer } from '../../workspace/mcp-definition.ts';
import { fetchOverHttp } from './fetch.ts';
import { storedLogin } from './oauth.ts';
import { type ServerTransport, TOO_LARGE } from './transport.ts';

export const hasOwnToken = ({ headers }: RemoteServer): boolean =>
  Object.keys(headers).some((name) => /^authorization$/i.test(name));

export function remoteTransport(server: RemoteServer): ServerTransport {
  const { type, url, headers } = server;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error('its "url" is not an http or https URL');
  // A broken stream alone would leave its call waiting for the whole of its time.
  function giveUp(): void {
    transport.ending = TOO_LARGE;
    void transport.close();
  }
  const fetch: FetchLike = (address, init) => fetchOverHttp(address, init, giveUp);
  const options = { fetch, requestInit: { headers }, authProvider: hasOwnToken(server) ? undefined : storedLogin(url) };
  const Kind = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  const transport: ServerTransport = new Kind(new URL(url), options);
  return transport;
}
