import { clip } from '../../host/clip.ts';
import { UserError } from '../../host/errors.ts';
import type { ToolResult } from '../../journal/events.ts';
import { hostOf } from '../../journal/hosts.ts';
import { plural } from '../../terminal/format.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { type Hit, hitsOf } from './hits.ts';
import { markedAsData } from './marker.ts';
import { request } from './request.ts';
import { MOST_HITS, searchRequest } from './services.ts';

const LONGEST_QUERY = 1000;
const LONGEST_RESULT = 8000;

function resultOf(hits: Hit[], room: number): ToolResult {
  if (hits.length === 0) return { text: 'No results. Try other words.', summary: 'no results' };
  const blocks = hits.map(({ title, url, text }) =>
    [clip(title, 200), url, clip(text.trim(), Math.floor(room / hits.length))].filter(Boolean).join('\n'),
  );
  return {
    text: markedAsData(blocks.join('\n\n')),
    summary: plural(hits.length, 'result'),
    // Only where a result is. The links in its excerpt were written by the page.
    hosts: hits.filter(({ url }) => URL.canParse(url)).map(({ url }) => hostOf(url)),
  };
}

function adviceFor(status: number, service: string, keyVariable: string): string {
  if (status === 429) return `Its limit is reached: set ${keyVariable}, or choose another searchService.`;
  if (status === 403 && service === 'searxng') return 'Add json to search.formats in its settings.yml.';
  return status === 401 || status === 403 ? `Check ${keyVariable}.` : 'Check the settings searchService and searchUrl.';
}

export function prepareSearch(query: string, { settings, outputLimit }: ToolContext): PreparedCall {
  if (query.length > LONGEST_QUERY) throw new UserError('arguments', 'Not run: a query has at most 1,000 characters.');
  const { url, keyVariable, ...init } = searchRequest(query, settings, process.env);
  const service = settings.searchService;
  return {
    subject: query,
    // The user chose this service, even one on their own network. A deny rule still applies.
    effects: [{ kind: 'fetch', url: url.origin, named: true, isPrivate: false }],
    async run({ signal }) {
      const { ok, status, bytes } = await request(url, { ...init, signal });
      const failed = `The search at ${url.host} failed`;
      if (!ok) throw new UserError('web', `${failed} with HTTP ${status}. ${adviceFor(status, service, keyVariable)}`);
      try {
        return resultOf(hitsOf(bytes.toString()).slice(0, MOST_HITS), Math.min(outputLimit, LONGEST_RESULT));
      } catch (error) {
        throw new UserError('web', `${failed}:\n${markedAsData(clip((error as Error).message, 500))}`);
      }
    },
  };
}
