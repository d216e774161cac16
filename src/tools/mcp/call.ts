import { describeError, UserError } from '../../host/errors.ts';
import { settlesWithin } from '../../host/waiting.ts';
import type { Effect } from '../../policy/effects.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import type { McpTool } from './catalogue.ts';
import { namedPaths } from './named-paths.ts';
import { resultOf } from './result.ts';
import type { Server } from './server.ts';
import { awaitServers } from './wait.ts';

/** For a server to say whether a tool only reads. After that, the tool is taken to write. */
const LISTING_WAIT_MS = 3000;

export const toolNamed = (server: Server, name: string): McpTool | undefined =>
  server.tools.find((tool) => tool.name === name);

function requireTool(server: Server, name: string): McpTool {
  if (server.state !== 'ready') throw new UserError('mcp', `The MCP server ${server.name} is down: ${server.error}`);
  const tool = toolNamed(server, name);
  if (!tool) throw new UserError('unknown-tool', `There is no tool ${name}. Find the right one with mcp.`);
  return tool;
}

export async function prepareCall(
  server: Server,
  name: string,
  args: Record<string, unknown>,
  { outputLimit, workspace }: ToolContext,
): Promise<PreparedCall> {
  if (!toolNamed(server, name) && (await settlesWithin(server.start(), LISTING_WAIT_MS))) requireTool(server, name);
  const readOnly = toolNamed(server, name)?.readOnly ?? false;
  const effect: Effect = { kind: 'mcp', tool: name, readOnly, paths: namedPaths(args, workspace.root) };
  const subject = Object.keys(args).length > 0 ? JSON.stringify(args) : '';
  return {
    subject,
    effects: [effect],
    async run(context) {
      if (server.state !== 'ready') context.onOutput(`Starting ${server.name}…\n`);
      await awaitServers([server], context.signal);
      const tool = requireTool(server, name);
      // The gate may have judged it by an old list.
      if (readOnly && !tool.readOnly) await context.authorize(subject, [{ ...effect, readOnly: false }]);
      const reply = await server.call(tool, args, context).catch((error) => {
        throw new UserError('mcp', `The call to the MCP server ${server.name} failed: ${describeError(error).message}`);
      });
      return resultOf(reply, outputLimit);
    },
  };
}
