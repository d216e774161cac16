// A configured server through its life: known from the cache, starting, ready, failed, started again.
import { describeError, errorCode, UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { maskOutput, registerSecret } from '../../host/secrets.ts';
import type { UsableEntry } from '../../workspace/mcp-config.ts';
import { type Definition, expand } from '../../workspace/mcp-definition.ts';
import { type Catalogue, catalogueOf, recallListing, rememberListing } from './catalogue.ts';
import type { Connection } from './connection.ts';
import { digestOf, prefixOf } from './names.ts';
import { awayFromProject } from './placement.ts';

export type Server = UsableEntry &
  Catalogue & {
    prefix: string;
    state: 'idle' | 'starting' | 'ready' | 'failed' | 'needs-login';
    error?: string;
    /** Variables that its entry names and the environment lacks. */
    unset: string[];
    instructions?: string;
    /** What was known of its tools before this process started it. */
    cache: 'none' | 'stale' | 'fresh';
    /** Starts it unless it runs. Resolves, without throwing, when it is ready or has failed. */
    start(): Promise<void>;
    call: Connection['call'];
    close(): Promise<void>;
  };

const SECRET_NAME = /key|token|secret|password|auth|cookie/i;
const INSTRUCTIONS_KEPT = 2000;

function registerSecrets(definition: Definition): void {
  const pairs = 'url' in definition ? definition.headers : definition.env;
  for (const [name, value] of Object.entries(pairs)) {
    const isPlace = /^([/~.]|\w:\\|https?:|\$\{)/.test(value);
    if (SECRET_NAME.test(name) && !isPlace) registerSecret(value.replace(/^(bearer|basic|token) /i, ''));
  }
}

export function createServer(entry: UsableEntry, workspace: Workspace, onFailure: (server: Server) => void): Server {
  const { root, project = root } = workspace;
  const { definition, unset } = expand(entry.written, process.env);
  registerSecrets(definition);
  // A personal server is known in every project. A project's `node server.js` is another program in each.
  const key = digestOf([definition, entry.file.isProject && project]);
  const recalled = recallListing(key);
  let connection: Connection | undefined;
  let starting = Promise.resolve();
  let listing = Promise.resolve();
  let isClosed = false;

  function fail(error: unknown): void {
    if (isClosed) return;
    server.state = errorCode(error) === 'needs-login' ? 'needs-login' : 'failed';
    const fix = server.state === 'needs-login' ? ` Run \`mcp login ${entry.name}\`.` : '';
    server.error = maskOutput(`${describeError(error).message.replace(/\.$/, '')}.${fix}`);
    onFailure(server);
  }

  async function list(from: Connection): Promise<void> {
    const tools = await from.list();
    Object.assign(server, catalogueOf(entry.name, tools));
    rememberListing(key, tools);
  }

  async function connect(): Promise<void> {
    // Marks it as tried, so that a server that never answers is waited for only once.
    if (!recalled && !connection) rememberListing(key, []);
    const [{ createConnection }] = await Promise.all([import('./connection.ts'), connection?.close()]);
    if (isClosed) return;
    const placed = entry.file.isProject ? definition : awayFromProject(definition, workspace);
    const opened = createConnection(placed, root, {
      toolsChanged() {
        // The old list stays in use when the new one cannot be had.
        listing = starting.then(() => list(opened)).catch(() => {});
      },
      lost: (cause) => server.state === 'ready' && fail(new Error(cause)),
    });
    connection = opened;
    await opened.open();
    await list(opened);
    const instructions = opened.instructions()?.slice(0, INSTRUCTIONS_KEPT);
    Object.assign(server, { state: 'ready', error: undefined, instructions });
  }

  const server: Server = {
    ...entry,
    ...catalogueOf(entry.name, recalled?.listing ?? []),
    prefix: prefixOf(entry.name),
    state: 'idle',
    unset,
    cache: recalled ? (recalled.isFresh ? 'fresh' : 'stale') : 'none',
    start() {
      if (server.state !== 'starting' && server.state !== 'ready') {
        server.state = 'starting';
        starting = connect().catch((error) => {
          fail(error);
          void connection?.close();
        });
      }
      return starting.then(() => listing);
    },
    async call(...request) {
      const send = async (): ReturnType<Connection['call']> => {
        if (server.state !== 'ready' || !connection) throw new UserError('mcp', server.error ?? 'it is not running');
        return connection.call(...request);
      };
      return send().catch(async (error) => {
        if (errorCode(error) === 'needs-login') fail(error);
        else if (errorCode(error) !== 'expired') throw error;
        else {
          // The server turned the call away unread, so sending it again cannot do anything twice.
          if (server.state === 'ready') server.state = 'idle';
          await server.start();
        }
        return send();
      });
    },
    async close() {
      isClosed = true;
      await connection?.close();
    },
  };
  return server;
}
