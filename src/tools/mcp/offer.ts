// Which MCP tools a conversation is offered directly. The rest load on demand through `mcp`.
import type { ToolSpec } from '../../journal/messages.ts';
import type { Tool } from '../tool.ts';
import { prepareCall, toolNamed } from './call.ts';
import { finderTool } from './finder.ts';
import type { Hub } from './hub.ts';
import { plainSchema } from './schema.ts';
import type { Server } from './server.ts';
import { awaitServers } from './wait.ts';

// Bytes of JSON. A token has about four and a half.
const ALL_DIRECT = 7000;
const SOME_DIRECT = 1600;
const OVERVIEW = 1200;
/** Bytes for each token of the window, so that tools fill about a tenth of a small one. */
const WINDOW_SHARE = 0.4;
const FIRST_WAIT_MS = 3000;

const sizeOf = (specs: ToolSpec[]): number => Buffer.byteLength(JSON.stringify(specs));

function specsOf({ tools }: Server): ToolSpec[] {
  return tools.flatMap(({ name, original, description, schema }) => {
    const parameters = plainSchema(schema);
    return parameters ? { name, description: description || original, parameters } : [];
  });
}

/** Everything if that is little, else the smallest servers. */
function directSpecs(servers: Server[], window: number): ToolSpec[] {
  const sets = servers.map(specsOf);
  if (sizeOf(sets.flat()) <= Math.min(ALL_DIRECT, window * WINDOW_SHARE)) return sets.flat();
  const direct: ToolSpec[] = [];
  for (const set of sets.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (sizeOf([...direct, ...set]) <= Math.min(SOME_DIRECT, window * WINDOW_SHARE)) direct.push(...set);
  }
  return direct;
}

/** A line for each server that has more, with as many of its tools' names as fit. */
function overviewOf(servers: Server[], direct: ToolSpec[]): string {
  const offered = new Set(direct.map(({ name }) => name));
  const partial = servers.filter(({ tools }) => tools.length === 0 || tools.some(({ name }) => !offered.has(name)));
  const lines = partial.map(({ prefix, tools }) => {
    const names = tools.filter(({ name }) => !offered.has(name)).map(({ name }) => name.slice(prefix.length));
    const room = Math.max(0, OVERVIEW / partial.length - prefix.length);
    const shown = `${names.join(' ')} `.slice(0, room).split(' ').slice(0, -1).filter(Boolean);
    const more = names.length > shown.length ? ` (${names.length - shown.length} more)` : '';
    return `\n${prefix}*: ${shown.join(' ') || 'ask with query'}${more}`;
  });
  return lines.join('');
}

/** `eager` starts every server now, to be ready. */
type Circumstances = { window?: number; eager: boolean };

/** Waits only for a server that has never been tried, and only briefly. One that is known need not start at all. */
export async function offeredTools(
  hub: Hub,
  { window = Number.POSITIVE_INFINITY, eager }: Circumstances,
  signal: AbortSignal,
): Promise<ToolSpec[]> {
  const { servers } = await hub.load();
  if (servers.length === 0) return [];
  // Loading the library blocks for a moment, which is better spent while the model thinks.
  const behind = servers.filter(({ cache }) => cache === 'stale' || (eager && cache === 'fresh'));
  setTimeout(() => behind.map((server) => server.state === 'idle' && server.start()), 50).unref();
  const untried = servers.filter(({ cache, state }) => cache === 'none' && state === 'idle');
  await awaitServers(untried, signal, FIRST_WAIT_MS);
  for (const { name } of untried.filter(({ state }) => state === 'starting')) {
    hub.report({ name, error: 'it is still starting. Its tools can be used once it is ready.' });
  }
  const direct = directSpecs(servers, window);
  return [...direct, finderTool(servers, overviewOf(servers, direct)).spec];
}

/** Any tool answers to its full name, offered or not. */
export async function findMcpTool(hub: Hub, name: string): Promise<Tool | undefined> {
  const { servers } = await hub.load();
  if (name === 'mcp') return finderTool(servers);
  const server = servers.find(({ prefix }) => name.startsWith(prefix));
  if (!server) return undefined;
  return {
    spec: { name, description: '', parameters: {} },
    parallel: toolNamed(server, name)?.readOnly,
    prepare: (args, context) => prepareCall(server, name, args, context),
  };
}
