import { spawn } from 'node:child_process';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { describeServers, describeTools, reportOf } from '../src/command/mcp-report.ts';
import { UserError } from '../src/host/errors.ts';
import { ensureStateFolder, statePath } from '../src/host/paths.ts';
import { childEnvironment } from '../src/host/secrets.ts';
import { findProgram } from '../src/host/shell/programs.ts';
import { grantTrust } from '../src/host/trust.ts';
import { wordsOf } from '../src/host/words.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { entryFrom } from '../src/tools/mcp/entry.ts';
import { createHub } from '../src/tools/mcp/hub.ts';
import { forgetLogin } from '../src/tools/mcp/logins.ts';
import { awaitServers } from '../src/tools/mcp/wait.ts';
import { loadMcpConfig, mcpTrustItem } from '../src/workspace/mcp-config.ts';
import { expand, parseDefinition, type RemoteServer } from '../src/workspace/mcp-definition.ts';
import { type McpFile, mcpFiles, personalMcpFile } from '../src/workspace/mcp-files.ts';
import { addServer, removeServer } from '../src/workspace/mcp-store.ts';

/** In the session a server goes on starting afterwards, so there is less reason to wait. */
const LISTING_WAIT_MS = { session: 3000, shell: 10_000 };
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32.exe', 'url.dll,FileProtocolHandler'],
};

const unknown = (name: string): UserError => new UserError('usage', `There is no MCP server "${name}". See \`mcp\`.`);

async function list({ workspace, session, signal }: CommandContext, name?: string): Promise<CommandResult> {
  const hub = (await session?.agent.mcp.hub()) ?? createHub(workspace, () => {});
  try {
    const { servers, skipped } = await hub.load();
    const isWanted = (entry: { name: string }): boolean => !name || entry.name === name;
    // Asking for one server waits for all of its start-up time, which a first download may need.
    const patience = name ? undefined : LISTING_WAIT_MS[session ? 'session' : 'shell'];
    await awaitServers(servers.filter(isWanted), signal, patience);
    const reports = [...servers, ...skipped].filter(isWanted).map(reportOf);
    if (!name) return { data: reports, text: () => describeServers(reports) };
    const [report] = reports;
    if (!report) throw unknown(name);
    return { data: report, text: () => describeTools(report), exitCode: report.state === 'ready' ? 0 : 1 };
  } finally {
    if (!session) await hub.close();
  }
}

async function add(context: CommandContext, name: string): Promise<CommandResult> {
  const { workspace, flags, args, session } = context;
  if (!/^\w[\w.-]{0,63}$/.test(name)) {
    throw new UserError('usage', 'The name comes first, and has only letters, digits, ".", "-" and "_".');
  }
  // The session hands over the rest of the line as it was typed.
  const entry = entryFrom(session ? wordsOf(args[2] ?? '') : args.slice(2));
  const written = parseDefinition(entry);
  const path = flags.project ? statePath(workspace, 'mcp.json') : personalMcpFile().path;
  const file = mcpFiles(workspace).find((each) => each.path === path) as McpFile;
  if (file.isProject) ensureStateFolder(workspace);
  await addServer(file, name, entry);
  // The user typed this one. The file's other servers are trusted, or not, on their own.
  if (file.isProject) await grantTrust(workspace, mcpTrustItem({ name, file, written }));
  const when = session ? ' The model is offered them from the next conversation (/new).' : '';
  const next = style.dim(`\`mcp ${name}\` starts it and lists its tools.${when}`);
  return { data: { name, path }, text: () => `Added ${name} to ${inertLine(path)}\n${next}` };
}

async function remove({ workspace, flags, session }: CommandContext, name: string): Promise<CommandResult> {
  const { usable, skipped } = await loadMcpConfig(workspace);
  const named = [...usable, ...skipped].filter((entry) => entry.name === name);
  const inProject = named.find(({ file }) => file.isProject);
  const entry = flags.project ? inProject : (named.find(({ file }) => !file.isProject) ?? inProject);
  if (!entry) throw unknown(name);
  await removeServer(entry.file, name);
  await (await session?.agent.mcp.hub())?.load();
  const { path } = entry.file;
  const also = named.length > 1 ? '\nAnother file has a server of that name too. See `mcp`.' : '';
  return { data: { name, path }, text: () => `Removed ${inertLine(name)} from ${inertLine(path)}${also}` };
}

async function remoteServer({ workspace }: CommandContext, name: string): Promise<RemoteServer> {
  const { usable, skipped } = await loadMcpConfig(workspace);
  const entry = [...usable, ...skipped].find((each) => each.name === name);
  if (!entry) throw unknown(name);
  if ('state' in entry) throw new UserError('mcp', `${name} is ${entry.state}. See \`mcp\`.`);
  const { definition } = expand(entry.written, process.env);
  if ('url' in definition) return definition;
  throw new UserError('usage', `${name} runs on this computer and has no login. Give it a key in its "env".`);
}

async function login(context: CommandContext, name: string): Promise<CommandResult> {
  const [server, { logIn }] = await Promise.all([remoteServer(context, name), import('../src/tools/mcp/login.ts')]);
  function show({ href }: URL): void {
    context.print(`Open this page to log in to ${inertLine(name)}:\n${href}`);
    const [program = '', ...args] = OPENERS[process.platform] ?? ['xdg-open'];
    const opener = !context.json && process.stdout.isTTY && findProgram(program, context.workspace);
    if (!opener) return;
    const browser = spawn(opener, [...args, href], { stdio: 'ignore', detached: true, env: childEnvironment() });
    browser.on('error', () => {}).unref();
  }
  await logIn(server, show, context.signal);
  return { data: { name, loggedIn: true }, text: () => `Logged in to ${inertLine(name)}.` };
}

async function logout(context: CommandContext, name: string): Promise<CommandResult> {
  const said = forgetLogin((await remoteServer(context, name)).url) ? 'Logged out of' : 'There was no login to';
  return { data: { name, loggedIn: false }, text: () => `${said} ${inertLine(name)}.` };
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const [action = 'list', name, extra] = context.args;
  const change = new Map(Object.entries({ add, remove, login, logout })).get(action);
  if (action === 'list' && !extra) return list(context, name);
  if (!change && !name) return list(context, action);
  if (change && name && (change === add || !extra)) return change(context, name);
  throw new UserError('usage', 'Usage: mcp [NAME | add NAME … | remove NAME | login NAME | logout NAME] [--project]');
}
