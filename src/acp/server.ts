// The agent's side of the Agent Client Protocol, on stdin and stdout.
import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { version } from '../../package.json';
import type { CommandContext } from '../command/command.ts';
import { contextWith } from '../command/flag-settings.ts';
import { describeError, UserError } from '../host/errors.ts';
import { findWorkspace } from '../host/paths.ts';
import { maskSecrets } from '../host/secrets.ts';
import { listConversations, matchingIds } from '../journal/store.ts';
import { type EditorSession, openSession } from './session.ts';

const { initialize, authenticate, session: SESSION } = acp.methods.agent;
const CODES: Record<string, number> = { auth: -32_000, 'no-conversation': -32_002, usage: -32_602, image: -32_602 };
const INTERNAL = -32_603;

const GREETING: acp.InitializeResponse = {
  protocolVersion: 1,
  agentInfo: { name: 'devstation', version },
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, resume: {}, close: {} },
  },
  authMethods: [{ id: 'login', name: 'Set up a model', description: 'Run `devstation login` in a terminal.' }],
};

/** The library would hide any other error behind "Internal error". */
function explained<Params, Answer>(
  handle: (params: Params, signal: AbortSignal) => Answer | Promise<Answer>,
): (request: { params: Params; signal: AbortSignal }) => Promise<Answer> {
  return async ({ params, signal }) => {
    try {
      return await handle(params, signal);
    } catch (error) {
      const { code, message } = describeError(error);
      throw new acp.RequestError(CODES[code] ?? INTERNAL, maskSecrets(message), { code });
    }
  };
}

function contextAt(context: CommandContext, cwd: string): CommandContext {
  if (!isAbsolute(cwd) || !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError('usage', `cwd must be the absolute path of a folder, and ${cwd} is not.`);
  }
  return contextWith(context, { workspace: findWorkspace(cwd) });
}

function list(context: CommandContext, cwd: string): acp.SessionInfo[] {
  return listConversations(contextAt(context, cwd).workspace)
    .filter(({ archived }) => !archived)
    .map(({ id, title, updatedAt }) => ({ sessionId: id, cwd, title, updatedAt }));
}

/** Resolves once the editor has gone and every conversation is closed. */
export async function serve(context: CommandContext): Promise<void> {
  const sessions = new Map<string, EditorSession>();

  function opened(id: string): EditorSession {
    const session = sessions.get(id);
    if (session) return session;
    throw new UserError('no-conversation', `No conversation "${id}" is open. Start or load one first.`);
  }

  async function open({
    cwd,
    sessionId: id,
    mcpServers = [],
  }: Partial<acp.LoadSessionRequest>): Promise<EditorSession> {
    const here = contextAt(context, cwd ?? '');
    if (id !== undefined && !sessions.has(id) && !matchingIds(here.workspace, id).includes(id)) {
      throw new UserError('no-conversation', `There is no conversation "${id}" in ${here.workspace.root}.`);
    }
    const session = sessions.get(id ?? '') ?? (await openSession(here, { client: link.client, id, mcpServers }));
    sessions.set(session.id, session);
    // The editor must first learn the id from the answer.
    setImmediate(() => session.announceCommands().catch(() => {}));
    return session;
  }

  async function start(params: acp.NewSessionRequest): Promise<acp.NewSessionResponse> {
    const { id, modes } = await open(params);
    return { sessionId: id, modes: modes() };
  }

  async function load(params: acp.LoadSessionRequest): Promise<acp.LoadSessionResponse> {
    const { replay, modes } = await open(params);
    replay();
    return { modes: modes() };
  }

  async function resume(params: acp.ResumeSessionRequest): Promise<acp.ResumeSessionResponse> {
    return { modes: (await open(params)).modes() };
  }

  async function close({ sessionId }: acp.CloseSessionRequest): Promise<acp.CloseSessionResponse> {
    const session = opened(sessionId);
    sessions.delete(sessionId);
    await session.close();
    return {};
  }

  async function prompt({ sessionId, prompt }: acp.PromptRequest, signal: AbortSignal): Promise<acp.PromptResponse> {
    return { stopReason: await opened(sessionId).prompt(prompt, signal) };
  }

  function setMode({ sessionId, modeId }: acp.SetSessionModeRequest): acp.SetSessionModeResponse {
    opened(sessionId).setMode(modeId);
    return {};
  }

  const listing = ({ cwd }: acp.ListSessionsRequest): acp.ListSessionsResponse => ({
    sessions: list(context, cwd ?? context.workspace.cwd),
  });

  const link: acp.AgentConnection = acp
    .agent({ name: 'devstation' })
    .onRequest(initialize, () => GREETING)
    .onRequest(authenticate, () => ({}))
    .onRequest(SESSION.new, explained(start))
    .onRequest(SESSION.load, explained(load))
    .onRequest(SESSION.resume, explained(resume))
    .onRequest(SESSION.list, explained(listing))
    .onRequest(SESSION.close, explained(close))
    .onRequest(SESSION.setMode, explained(setMode))
    .onRequest(SESSION.prompt, explained(prompt))
    .onNotification(SESSION.cancel, ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream));

  context.signal.addEventListener('abort', () => link.close());
  await link.closed;
  await Promise.all([...sessions.values()].map((session) => session.close()));
  if (link.signal.reason instanceof acp.MessageTooLargeError) {
    throw new UserError('protocol', 'The editor sent a message of over 32 MB. Attach less at a time.');
  }
}
