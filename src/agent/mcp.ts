// A conversation's MCP servers. With none configured, nothing beyond this file loads.
import { existsSync } from 'node:fs';
import type { EventBody } from '../journal/events.ts';
import type { ToolSpec } from '../journal/messages.ts';
import type { Hub } from '../tools/mcp/hub.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';
import type { UsableEntry } from '../workspace/mcp-config.ts';
import { mcpFiles } from '../workspace/mcp-files.ts';

type Host = Pick<ToolContext, 'workspace' | 'conversation'> & { record(event: EventBody): void };

export type Mcp = {
  /** Servers from the front end, such as an editor's. A configured one of the same name comes first. */
  given: UsableEntry[];
  hub(): Promise<Hub>;
  /** What to offer in the first request, to a model with this context window. */
  specs(window: number | undefined, signal: AbortSignal): Promise<ToolSpec[]>;
  findTool(name: string): Promise<Tool | undefined>;
  close(): Promise<void>;
};

export function createMcp({ workspace, conversation, record }: Host): Mcp {
  let created: Promise<Hub> | undefined;
  const given: UsableEntry[] = [];
  // Between turns `mcp` shows the problem, and the model is told when it calls.
  const tell = (text: string): void => {
    if (conversation.turn && !conversation.turn.outcome) record({ type: 'notice', text });
  };
  const offer = (): Promise<typeof import('../tools/mcp/offer.ts')> => import('../tools/mcp/offer.ts');

  function hub(): Promise<Hub> {
    created ??= import('../tools/mcp/hub.ts').then(({ createHub }) => createHub(workspace, tell, given));
    return created;
  }

  return {
    given,
    hub,
    async specs(window, signal) {
      if (given.length === 0 && !mcpFiles(workspace).some(({ path }) => existsSync(path))) return [];
      const eager = conversation.turn?.front === 'session';
      return (await offer()).offeredTools(await hub(), { window, eager }, signal);
    },
    findTool: async (name) => (/^mcp(__|$)/.test(name) ? (await offer()).findMcpTool(await hub(), name) : undefined),
    close: async () => (await created)?.close(),
  };
}
