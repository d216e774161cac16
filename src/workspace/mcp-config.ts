import { describeError, UserError } from '../host/errors.ts';
import { readJsonFile } from '../host/json-file.ts';
import type { Workspace } from '../host/paths.ts';
import { isTrusted, type TrustItem } from '../host/trust.ts';
import { type Definition, parseDefinition, targetOf, variablesOf } from './mcp-definition.ts';
import { type McpFile, mcpFiles } from './mcp-files.ts';

/** `written` still holds its `${VARIABLES}`. */
export type UsableEntry = { name: string; file: McpFile; written: Definition };
export type SkippedEntry = {
  name: string;
  file: McpFile;
  written?: Definition;
  state: 'invalid' | 'untrusted' | 'disabled' | 'overridden';
  error?: string;
};
type Entry = UsableEntry | SkippedEntry;

const MOST_SERVERS = 100;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A file's entries as written, and the key that they are under. VS Code calls it `servers`. */
export async function readMcpFile(path: string): Promise<{ key: string; servers: Record<string, unknown> }> {
  const content = (await readJsonFile(path)) ?? {};
  if (isObject(content)) {
    const key = Object.keys(content).find((name) => /^(mcp_?)?servers$/i.test(name));
    const isMisplaced = Object.values(content).some((value) => isObject(value) && (value.command || value.url));
    const servers = key ? content[key] : !isMisplaced && {};
    if (isObject(servers) && Object.keys(servers).length <= MOST_SERVERS) return { key: key ?? 'mcpServers', servers };
  }
  throw new UserError('settings', `${path} must hold {"mcpServers": {"name": {…}}}, with at most 100 servers.`);
}

function entryOf(name: string, value: unknown, file: McpFile): Entry {
  try {
    const written = parseDefinition(value);
    const isOff = isObject(value) && (value.disabled === true || value.enabled === false);
    return isOff ? { name, file, written, state: 'disabled' } : { name, file, written };
  } catch (error) {
    return { name, file, state: 'invalid', error: `${describeError(error).message}. Fix it in ${file.path}.` };
  }
}

async function entriesOf(files: McpFile[]): Promise<Entry[]> {
  const lists = files.map(async (file): Promise<Entry[]> => {
    try {
      return Object.entries((await readMcpFile(file.path)).servers).map(([name, value]) => entryOf(name, value, file));
    } catch (error) {
      return [{ name: file.source, file, state: 'invalid', error: describeError(error).message }];
    }
  });
  return (await Promise.all(lists)).flat();
}

/** One for each server, so that a change to one leaves the others trusted. */
export function mcpTrustItem({ name, file, written }: UsableEntry): TrustItem {
  const details =
    'url' in written
      ? Object.entries(written.headers).map(([header, value]) => `with the header ${header}: ${value}`)
      : [
          ...Object.entries(written.env).map(([variable, value]) => `with ${variable}=${value}`),
          ...(written.cwd ? [`in the folder ${written.cwd}`] : []),
        ];
  const variables = variablesOf(written);
  if (variables.length > 0) details.push(`and give it your ${variables.join(', ')}`);
  const action = 'url' in written ? `connect to the MCP server ${name}` : `run the MCP server ${name}, unsandboxed`;
  return {
    source: file.source,
    content: JSON.stringify([name, written]),
    allows: [`${action}: ${targetOf(written)}`, ...details.map((line) => `  ${line}`)],
  };
}

export async function mcpTrustItems(workspace: Workspace): Promise<TrustItem[]> {
  const entries = await entriesOf(mcpFiles(workspace).filter(({ isProject }) => isProject));
  return entries.flatMap((entry) => ('state' in entry ? [] : mcpTrustItem(entry)));
}

/** Of servers with one name, the first usable one wins. A project cannot displace a personal one until it is trusted. */
export async function loadMcpConfig(workspace: Workspace): Promise<{ usable: UsableEntry[]; skipped: SkippedEntry[] }> {
  const usable: UsableEntry[] = [];
  const skipped: SkippedEntry[] = [];
  for (const entry of await entriesOf(mcpFiles(workspace))) {
    if ('state' in entry) skipped.push(entry);
    else if (usable.some(({ name }) => name === entry.name)) skipped.push({ ...entry, state: 'overridden' });
    else if (!entry.file.isProject || (await isTrusted(workspace, mcpTrustItem(entry)))) usable.push(entry);
    else skipped.push({ ...entry, state: 'untrusted', error: 'it comes with this project. Review it with `trust`.' });
  }
  return { usable, skipped };
}
