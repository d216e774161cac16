// One live connection. This file and those that it imports hold all of the MCP library, and load on first use.

import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import * as v from 'valibot';
import { version } from '../../../package.json';
import { describeError, errorCode, UserError } from '../../host/errors.ts';
import { settlesWithin } from '../../host/waiting.ts';
import type { Definition } from '../../workspace/mcp-definition.ts';
import type { RunContext } from '../tool.ts';
import type { McpTool } from './catalogue.ts';
import { hasOwnToken, remoteTransport } from './remote.ts';
import { stdioTransport } from './stdio.ts';
import type { ServerTransport } from './transport.ts';

/** Failures are UserErrors whose message is a clause. `needs-login` and `expired` are codes to act on. */
export type Connection = {
  open(): Promise<void>;
  /** The tools as the server lists them, unchecked. */
  list(): Promise<unknown[]>;
  call(tool: McpTool, args: Record<string, unknown>, context: RunContext): Promise<CallToolResult>;
  /** What the server says about using its tools. */
  instructions(): string | undefined;
  close(): Promise<void>;
};
type Listeners = { toolsChanged(): void; lost(cause: string): void };

const STARTUP_SECONDS = 60;
const TOOL_SECONDS = 300;
const MOST_TOOLS = 5000;
const MOST_PAGES = 500;
const FAREWELL_MS = 300;
// The library's own schema would refuse the whole list for one bad tool.
const page = v.looseObject({ tools: v.array(v.unknown()), nextCursor: v.nullish(v.string()) });

export function createConnection(definition: Definition, root: string, listeners: Listeners): Connection {
  const { startupTimeoutSeconds = STARTUP_SECONDS, toolTimeoutSeconds = TOOL_SECONDS } = definition;
  const startup = { timeout: startupTimeoutSeconds * 1000 };
  let client: Client;
  let transport: ServerTransport | undefined;
  let isClosed = false;

  function failure(error: unknown, seconds: number): UserError {
    const status = error instanceof SdkHttpError ? error.status : undefined;
    if (errorCode(error) === SdkErrorCode.RequestTimeout) {
      return new UserError('mcp', `it did not answer within ${seconds} s`);
    }
    if ('url' in definition && (error instanceof UnauthorizedError || status === 401)) {
      if (hasOwnToken(definition)) return new UserError('mcp', 'it refused the Authorization header (HTTP 401)');
      return new UserError('needs-login', 'it needs a login');
    }
    if (status === 404 && transport?.sessionId) return new UserError('expired', 'it has forgotten this session');
    const message = (!(error instanceof ProtocolError) && transport?.ending) || describeError(error).message;
    const cause = message.replace(/^Error POSTing to endpoint: (\s*<.*)?/s, '').slice(0, 1000);
    return new UserError('mcp', status ? `it answered HTTP ${status} ${cause}`.trim() : cause);
  }

  async function connect(mode: 'legacy' | 'auto'): Promise<void> {
    await transport?.close();
    if (isClosed) throw new Error('it was stopped');
    transport = 'url' in definition ? remoteTransport(definition) : stdioTransport(definition, root);
    client = new Client({ name: 'devstation', version }, { logger: {}, versionNegotiation: { mode } });
    client.setNotificationHandler('notifications/tools/list_changed', listeners.toolsChanged);
    await client.connect(transport, startup);
    client.onclose = () => isClosed || listeners.lost(transport?.ending ?? 'the connection was closed');
  }

  async function list(): Promise<unknown[]> {
    let tools: unknown[] = [];
    if (!client.getServerCapabilities()?.tools) return tools;
    for (let count = 0, params = {}; count < MOST_PAGES && tools.length <= MOST_TOOLS; count++) {
      const next = await client.request({ method: 'tools/list', params }, page, startup);
      tools = tools.concat(next.tools);
      if (!next.nextCursor && tools.length <= MOST_TOOLS) return tools;
      params = { cursor: next.nextCursor };
    }
    throw new Error(`it lists over ${MOST_TOOLS} tools or ${MOST_PAGES} pages`);
  }

  function call(
    { original: name, schema }: McpTool,
    args: Record<string, unknown>,
    context: RunContext,
  ): Promise<CallToolResult> {
    return client.callTool(
      { name, arguments: args },
      {
        signal: context.signal,
        timeout: toolTimeoutSeconds * 1000,
        resetTimeoutOnProgress: true,
        onprogress: ({ message, progress, total }) =>
          context.onOutput(`${message ?? (total ? `${progress} of ${total}` : progress)}\n`),
        toolDefinition: { name, inputSchema: schema as Tool['inputSchema'] },
      },
    );
  }

  const explained = <Result>(work: Promise<Result>, seconds: number): Promise<Result> =>
    work.catch((error) => Promise.reject(failure(error, seconds)));

  return {
    open() {
      // Some servers exit on any request that comes before the handshake, so the revision without one is tried second.
      const opening = connect('legacy').catch((error) => {
        const isRefused = error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
        return isRefused ? connect('auto') : Promise.reject(error);
      });
      return explained(opening, startupTimeoutSeconds);
    },
    list: () => explained(list(), startupTimeoutSeconds),
    call: (...request) => explained(call(...request), toolTimeoutSeconds),
    instructions: () => client.getInstructions(),
    async close() {
      isClosed = true;
      if (transport instanceof StreamableHTTPClientTransport) {
        await settlesWithin(
          transport.terminateSession().catch(() => {}),
          FAREWELL_MS,
        );
      }
      await transport?.close();
    },
  };
}
