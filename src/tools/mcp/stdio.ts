// The library's own transport signals only the process that it started, which leaves the real server behind `npx`
// running, and cannot act at all when devstation is killed.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { deserializeMessage, serializeMessage } from '@modelcontextprotocol/client';
import { DEFAULT_INHERITED_ENV_VARS } from '@modelcontextprotocol/client/stdio';
import { type Companion, startCompanion } from '../../host/companion.ts';
import { childEnvironment } from '../../host/secrets.ts';
import type { LocalServer } from '../../workspace/mcp-definition.ts';
import { LARGEST_MESSAGE, type ServerTransport, TOO_LARGE } from './transport.ts';

const ALSO_INHERITED = /^(LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

function inheritedEnvironment(): Record<string, string> {
  const isPassed = (name: string): boolean =>
    DEFAULT_INHERITED_ENV_VARS.includes(name.toUpperCase()) || ALSO_INHERITED.test(name);
  return Object.fromEntries(Object.entries(childEnvironment()).filter(([name]) => isPassed(name)));
}

export function stdioTransport({ command, args, env, cwd = '.' }: LocalServer, root: string): ServerTransport {
  let server: Companion | undefined;
  let closing: Promise<void> | undefined;
  let unfinished = '';

  function receive(chunk: string): void {
    const [first = '', ...rest] = chunk.split('\n');
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      try {
        transport.onmessage?.(deserializeMessage(line));
      } catch {
        // Many servers log to stdout.
      }
    }
    if (unfinished.length <= LARGEST_MESSAGE) return;
    transport.ending ??= TOO_LARGE;
    server?.child.stdout.destroy();
    void transport.close();
  }

  async function stop(): Promise<void> {
    await server?.stop();
    transport.onclose?.();
  }

  const transport: ServerTransport = {
    async start() {
      const folder = resolve(root, cwd);
      if (!existsSync(folder)) throw new Error(`its folder ${folder} does not exist`);
      const variables = { ...inheritedEnvironment(), ...env };
      server = startCompanion({ command, args, cwd: folder, env: variables, marker: 'DEVSTATION_MCP' });
      void server.ended.then((ending) => {
        transport.ending ??= ending;
        return transport.close();
      });
      server.child.stdout.setEncoding('utf8').on('data', receive);
      await once(server.child, 'spawn');
    },
    send: async (message) => void server?.child.stdin.write(serializeMessage(message)),
    close: () => (closing ??= stop()),
  };
  return transport;
}
