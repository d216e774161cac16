// What each search service is sent.
import { UserError } from '../../host/errors.ts';
import type { Settings } from '../../host/settings-schema.ts';

type Headers = Record<string, string>;
type Service = {
  url?: string;
  variable?: string;
  withKey(key: string): Headers;
  /** Undefined when it needs a key. */
  keyless?: Headers;
  ask(query: string): { body: unknown } | { parameters: Record<string, string> };
};
type SearchRequest = { url: URL; method: string; headers: Headers; body?: string; keyVariable: string };

export const MOST_HITS = 8;
const OWN_VARIABLE = 'DEVSTATION_SEARCH_API_KEY';

const bearer = (key: string): Headers => ({ authorization: `Bearer ${key}` });
// Both MCP endpoints keep no session, so one call needs neither a handshake nor the client library.
const toolCall = (name: string, args: unknown): { body: unknown } => ({
  body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } },
});

const SERVICES: Record<Settings['searchService'], Service> = {
  exa: {
    url: 'https://mcp.exa.ai/mcp',
    variable: 'EXA_API_KEY',
    withKey: (key) => ({ 'x-api-key': key }),
    keyless: {},
    ask: (query) => toolCall('web_search_exa', { query, numResults: MOST_HITS }),
  },
  parallel: {
    url: 'https://search.parallel.ai/mcp',
    variable: 'PARALLEL_API_KEY',
    withKey: bearer,
    keyless: {},
    ask: (query) => toolCall('web_search', { objective: query, search_queries: [query] }),
  },
  tavily: {
    url: 'https://api.tavily.com/search',
    variable: 'TAVILY_API_KEY',
    withKey: bearer,
    keyless: { 'x-tavily-access-mode': 'keyless' },
    ask: (query) => ({ body: { query, max_results: MOST_HITS } }),
  },
  brave: {
    url: 'https://api.search.brave.com/res/v1/web/search',
    variable: 'BRAVE_API_KEY',
    withKey: (key) => ({ 'x-subscription-token': key }),
    ask: (q) => ({ parameters: { q, count: String(MOST_HITS) } }),
  },
  searxng: { withKey: bearer, keyless: {}, ask: (q) => ({ parameters: { q, format: 'json' } }) },
};

/** A service's usual key goes to its usual address only, never to a `searchUrl`. */
export function searchRequest(
  query: string,
  { searchService: name, searchUrl }: Pick<Settings, 'searchService' | 'searchUrl'>,
  env: NodeJS.ProcessEnv,
): SearchRequest {
  const service = SERVICES[name];
  const address = searchUrl ?? service.url;
  if (!address) throw new UserError('settings', `${name} needs its address: config set searchUrl URL`);
  const url = new URL(address);
  const keyVariable = (address === service.url && service.variable) || OWN_VARIABLE;
  const key = env[keyVariable]?.trim();
  const access = key ? service.withKey(key) : service.keyless;
  if (!access) throw new UserError('settings', `${name} needs a key. Set ${keyVariable}.`);

  const question = service.ask(query);
  if ('body' in question) {
    const headers = { ...access, accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    return { url, method: 'POST', headers, body: JSON.stringify(question.body), keyVariable };
  }
  if (url.pathname === '/') url.pathname = '/search';
  for (const [field, value] of Object.entries(question.parameters)) url.searchParams.set(field, value);
  return { url, method: 'GET', headers: { ...access, accept: 'application/json' }, keyVariable };
}
