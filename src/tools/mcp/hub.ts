import type { Workspace } from '../../host/paths.ts';
import { loadMcpConfig, type SkippedEntry, type UsableEntry } from '../../workspace/mcp-config.ts';
import { createServer, type Server } from './server.ts';

export type Hub = {
  /** Reads the files again, so that `mcp add`, `mcp remove` and `trust` take effect in a running session. */
  load(): Promise<{ servers: Server[]; skipped: SkippedEntry[] }>;
  /** Tells the user of a server's problem, once. */
  report(problem: { name: string; error?: string }): void;
  close(): Promise<void>;
};

export function createHub(workspace: Workspace, tell: (text: string) => void, given: UsableEntry[] = []): Hub {
  let known = new Map<string, Server>();
  const closing: Promise<void>[] = [];
  const told = new Set<string>();

  function report({ name, error }: { name: string; error?: string }): void {
    const text = `MCP server ${name}: ${error}`;
    if (error && !told.has(text)) tell(text);
    told.add(text);
  }

  function keepOnly(kept: Map<string, Server>): void {
    for (const [key, server] of known) if (!kept.has(key)) closing.push(server.close());
    known = kept;
  }

  return {
    report,
    async load() {
      const { usable, skipped } = await loadMcpConfig(workspace);
      for (const entry of given) if (!usable.some(({ name }) => name === entry.name)) usable.push(entry);
      const entries = usable.map((entry): [string, Server] => {
        const key = JSON.stringify(entry);
        return [key, known.get(key) ?? createServer(entry, workspace, report)];
      });
      keepOnly(new Map(entries));
      const servers = [...known.values()];
      for (const entry of skipped) report(entry);
      for (const { name, unset } of servers) report({ name, error: unsetWarning(unset) });
      return { servers, skipped };
    },
    async close() {
      keepOnly(new Map());
      await Promise.all(closing);
    },
  };
}

export const unsetWarning = (unset: string[]): string | undefined =>
  unset.length > 0 ? `${unset.join(', ')} ${unset.length > 1 ? 'are' : 'is'} not set in the environment.` : undefined;
