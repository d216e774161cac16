// The one small tool through which the model finds and calls every tool that it was not offered.
import * as v from 'valibot';
import { clip } from '../../host/clip.ts';
import { UserError } from '../../host/errors.ts';
import type { ToolResult } from '../../journal/events.ts';
import { defineTool, type PreparedCall, type Tool, type ToolContext } from '../tool.ts';
import { prepareCall } from './call.ts';
import type { McpTool } from './catalogue.ts';
import { plainSchema } from './schema.ts';
import type { Server } from './server.ts';
import { awaitServers } from './wait.ts';

const MOST_FOUND = 5;
const LONGEST_RESULT = 12_000;
const SEARCH_WAIT_MS = 5000;

const wordsOf = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d\u00c0-\uffff]+/)
    .filter(Boolean)
    .map((word) => word.replace(/(?<=...)s$/, ''));

/** A rare word counts for more than a common one, and one in the name for more than one in the description. */
function ranked(tools: McpTool[], query: string): McpTool[] {
  const asked = query.split(/[\s,]+/);
  const exact = tools.filter(({ name, original }) => asked.includes(name) || query === original);
  if (exact.length > 0) return exact;
  const entries = tools.map((tool) => ({
    tool,
    name: new Set(wordsOf(`${tool.name} ${tool.original}`)),
    text: new Set(wordsOf(tool.description)),
    score: 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const holders = entries.filter(({ name, text }) => name.has(word) || text.has(word));
    for (const entry of holders) {
      entry.score += (entry.name.has(word) ? 3 : 1) * Math.log(1 + entries.length / holders.length);
    }
  }
  const found = entries.filter(({ score }) => score > 0);
  return found.sort((a, b) => b.score - a.score).map(({ tool }) => tool);
}

const described = ({ name, description, schema }: McpTool): string =>
  `${name}: ${description}\narguments: ${JSON.stringify(plainSchema(schema) ?? schema)}`;
const namesOf = (tools: McpTool[]): string => tools.map(({ name }) => name).join(', ');

function search(servers: Server[], query: string, limit: number): ToolResult {
  const all = servers.flatMap(({ tools }) => tools);
  const found = ranked(all, query);
  const shown = found.slice(0, 1);
  for (const tool of found.slice(1, MOST_FOUND)) {
    if ([...shown, tool].map(described).join().length < limit * 0.7) shown.push(tool);
  }
  const others = found.length > 0 ? found.slice(shown.length) : all;
  const lines = [
    ...shown.map(described),
    found.length === 0 && query && 'No tool matches those words.',
    others.length > 0 &&
      `Give a name as the query for its arguments: ${clip(namesOf(others), found.length ? 1000 : limit)}`,
    ...servers.map(({ name, state, error, instructions }) => {
      if (state === 'ready') return name === query && instructions && `About ${name}: ${instructions}`;
      return `The server ${name} is ${state === 'starting' ? 'still starting. Search again later.' : `down: ${error}`}`;
    }),
  ];
  return { text: lines.filter(Boolean).join('\n\n') || 'There are no tools.', summary: `${found.length} found` };
}

/** Takes the full name, or the server's own when only one server has it. */
async function prepareNamed(
  servers: Server[],
  asked: string,
  args: Record<string, unknown>,
  context: ToolContext,
): Promise<PreparedCall> {
  const matches = servers.flatMap(({ tools, prefix }) =>
    tools.filter(({ name, original }) => original === asked || name === prefix + asked || name === `mcp__${asked}`),
  );
  const name = (matches.length === 1 && !asked.startsWith('mcp__') && matches[0]?.name) || asked;
  const server = servers.find(({ prefix }) => name.startsWith(prefix));
  if (!server) throw new UserError('unknown-tool', `There is no tool ${asked}. Find its full name with query.`);
  const call = await prepareCall(server, name, args, context);
  return { ...call, subject: `${name.slice('mcp__'.length)} ${call.subject}`.trim() };
}

/** `overview` tells the model what there is to find. */
export function finderTool(servers: Server[], overview = ''): Tool {
  return defineTool({
    name: 'mcp',
    description: `More tools, from MCP servers. query finds them and shows their arguments; then call one with tool and arguments.${overview}`,
    schema: v.object({
      query: v.optional(v.string()),
      tool: v.optional(v.string()),
      arguments: v.optional(v.objectWithRest({}, v.unknown())),
    }),
    async prepare({ query = '', tool, arguments: args = {} }, context) {
      if (tool) return prepareNamed(servers, tool, args, context);
      return {
        subject: query,
        effects: [],
        async run({ signal }) {
          await awaitServers(servers, signal, SEARCH_WAIT_MS);
          return search(servers, query.trim(), Math.min(context.outputLimit, LONGEST_RESULT));
        },
      };
    },
  });
}
