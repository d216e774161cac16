// One running agent, and our one session with it.

import { Readable, Writable } from 'node:stream';
import { setImmediate as nextTick } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import { startCompanion } from '../../host/companion.ts';
import { describeError, UserError } from '../../host/errors.ts';
import { settlesWithin } from '../../host/waiting.ts';
import { planSwitch } from './modes.ts';
import type { Program } from './programs.ts';

export type Listener = {
  update(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
  malformed(): void;
};

export type Connection = {
  takesImages: boolean;
  isOpen(): boolean;
  /** Puts the agent in its own plan mode or takes it out, if it has one. */
  setPlanning(on: boolean, signal: AbortSignal): Promise<void>;
  /** An abort cancels the prompt, and ends an agent that goes on regardless. */
  prompt(blocks: acp.ContentBlock[], listener: Listener, signal: AbortSignal): Promise<acp.StopReason>;
  close(): Promise<void>;
};

const AUTH_REQUIRED = -32_000;
const WAIT_MS = { start: 60_000, cancel: 2000, lastWords: 500 };
const { agent: AGENT, client: CLIENT } = acp.methods;

/** The agent's keys are part of the user's login to it. Ours and the pane's are not. */
const environment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(DEVSTATION|ZENTTY)_\w*(KEY|TOKEN)$/i.test(name)),
  );

function refusalOf(name: string, { code, message, data }: acp.RequestError): UserError {
  const { details, message: inner } = (data ?? {}) as Record<string, unknown>;
  const parts = [message, details, inner].filter((part) => typeof part === 'string');
  const reason = parts.join(': ').slice(0, 1000).replace(/\.$/, '');
  if (code !== AUTH_REQUIRED) return new UserError('agent', `${name} reported an error: ${reason}.`);
  return new UserError('auth', `${name} is not logged in (${reason}). Run it by itself and log in first.`);
}

export async function connect(program: Program, cwd: string, signal: AbortSignal): Promise<Connection> {
  const { name } = program;
  // The marker of a job keeps the agent and its commands from answering their own approvals.
  const { child, ended, stop } = startCompanion({
    ...program,
    cwd,
    env: environment(),
    marker: 'DEVSTATION_JOB_AGENT',
  });
  let listener: Listener | undefined;
  // The library has no other way to report a message that it drops, and its dump would land on the screen.
  console.error = () => listener?.malformed();
  const link = acp
    .client({ name: 'devstation' })
    .onNotification(CLIENT.session.update, ({ params }) => listener?.update(params.update))
    .onRequest(CLIENT.session.requestPermission, ({ params }) =>
      listener ? listener.permit(params) : { outcome: { outcome: 'cancelled' } },
    )
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream));
  // A command that it left behind would hold its output open.
  child.on('exit', stop);

  async function close(): Promise<void> {
    link.close();
    await stop();
  }

  async function explain(error: unknown): Promise<never> {
    if (error instanceof UserError) throw error;
    if (error instanceof acp.RequestError && !link.signal.aborted) throw refusalOf(name, error);
    const hasEnded = !(error instanceof acp.MessageTooLargeError) && (await settlesWithin(ended, WAIT_MS.lastWords));
    await close();
    const cause = hasEnded ? await ended : describeError(error).message;
    throw new UserError('agent-died', `${name} stopped: ${cause.replace(/\.$/, '')}.`);
  }

  async function greet(): Promise<{ takesImages: boolean; session: acp.NewSessionResponse }> {
    const hello = await link.agent.request(AGENT.initialize, {
      protocolVersion: 1,
      clientInfo: { name: 'devstation', version },
    });
    if (hello?.protocolVersion !== 1) {
      throw new UserError('agent', `${name} does not speak version 1 of the Agent Client Protocol. Update it.`);
    }
    const session = await link.agent.request(AGENT.session.new, { cwd, mcpServers: [] });
    if (typeof session?.sessionId !== 'string') throw new UserError('agent', `${name} opened no session.`);
    return { takesImages: Boolean(hello.agentCapabilities?.promptCapabilities?.image), session };
  }

  /** For a request that is answered at once by any agent that works. */
  async function promptly<Answer>(answer: Promise<Answer>, signal: AbortSignal): Promise<Answer> {
    const hint = 'Check that the command speaks the Agent Client Protocol.';
    const giveUp = (): void => link.close(new UserError('agent', `${name} did not answer within a minute. ${hint}`));
    const timer = setTimeout(giveUp, WAIT_MS.start);
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    try {
      return await answer.catch(explain);
    } catch (error) {
      await close();
      throw error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  const { takesImages, session } = await promptly(greet(), signal);
  const { sessionId } = session;
  const switchPlanning = planSwitch(link.agent, session);

  return {
    takesImages,
    close,
    isOpen: () => !link.signal.aborted,
    setPlanning: (on, signal) => promptly(switchPlanning(on), signal),
    async prompt(prompt, given, signal) {
      signal.throwIfAborted();
      listener = given;
      const answer = link.agent.request(AGENT.session.prompt, { sessionId, prompt });
      const cancel = async (): Promise<void> => {
        link.agent.notify(AGENT.session.cancel, { sessionId }).catch(() => {});
        if (!(await settlesWithin(Promise.allSettled([answer]), WAIT_MS.cancel))) await close();
      };
      signal.addEventListener('abort', cancel);
      try {
        return (await answer.catch(explain))?.stopReason;
      } finally {
        signal.removeEventListener('abort', cancel);
        // Updates that came just before the answer are still on their way through the library.
        await nextTick();
        listener = undefined;
      }
    },
  };
}
