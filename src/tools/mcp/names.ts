import { createHash } from 'node:crypto';

const LONGEST_NAME = 64;
const LONGEST_SERVER = 30;
const SUFFIX = 6;

export const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/** Depends on the original alone, so a rule that names it keeps its meaning. */
const marked = (plain: string, original: string, longest: number): string =>
  `${plain.slice(0, longest - SUFFIX - 1)}-${digestOf(original).slice(0, SUFFIX)}`;

/** `mcp__server__`. The middle holds no `__`, or a rule for one server would cover another. */
export function prefixOf(server: string): string {
  const plain = server.replace(/[^A-Za-z0-9-]+/g, '_').replace(/^_|_$/g, '');
  return `mcp__${plain === server && plain.length <= LONGEST_SERVER ? plain : marked(plain, server, LONGEST_SERVER)}__`;
}

/** For each of a server's tools, a distinct name that every provider accepts. */
export function offeredNames(server: string, tools: string[]): string[] {
  const prefix = prefixOf(server);
  const plain = (tool: string): string => prefix + tool.replace(/[^\w-]/g, '_');
  const uses = new Map<string, number>();
  for (const tool of tools) uses.set(plain(tool), (uses.get(plain(tool)) ?? 0) + 1);
  return tools.map((tool) => {
    const name = plain(tool);
    const isOwn = name === prefix + tool || uses.get(name) === 1;
    return isOwn && name.length <= LONGEST_NAME ? name : marked(name, tool, LONGEST_NAME);
  });
}
