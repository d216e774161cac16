// One conversation, opened as every front end opens it, with an editor in the place of the terminal.

import * as acp from '@agentclientprotocol/sdk';
import { agentOptions } from '../command/agent-options.ts';
import type { CommandContext, Session } from '../command/command.ts';
import { openLive } from '../control/live.ts';
import { describeError, UserError } from '../host/errors.ts';
import type { Mode } from '../journal/events.ts';
import { readEvents } from '../journal/read.ts';
import { journalPath } from '../journal/store.ts';
import { fenced } from '../terminal/fenced.ts';
import { unstyled } from '../terminal/style.ts';
import { parseDefinition } from '../workspace/mcp-definition.ts';
import { inputOf } from './prompt.ts';
import { askEditor, editorQuestions } from './questions.ts';
import { availableCommands, runSlashCommand } from './slash.ts';
import { createReporter } from './updates.ts';

export type EditorSession = {
  id: string;
  modes(): acp.SessionModeState;
  setMode(mode: string): void;
  replay(): void;
  announceCommands(): Promise<void>;
  prompt(blocks: acp.ContentBlock[], signal: AbortSignal): Promise<acp.StopReason>;
  cancel(): void;
  close(): Promise<void>;
};

type Opening = { client: acp.AgentContext; id?: string; mcpServers: acp.McpServer[] };

const MODES: (acp.SessionMode & { id: Mode })[] = [
  { id: 'normal', name: 'Normal', description: 'Works in the project, and asks before going beyond it' },
  { id: 'auto', name: 'Auto', description: 'Only critical actions ask' },
  { id: 'plan', name: 'Plan', description: 'Looks and plans, and changes nothing' },
];
const EDITOR = { path: "the editor's settings", source: 'editor', isProject: false };

const byName = (pairs: { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

const definitionOf = (server: acp.McpServer): unknown =>
  'url' in server ? { ...server, headers: byName(server.headers) } : { ...server, env: byName(server.env) };

function notHere(): never {
  throw new UserError('usage', 'That works only in the terminal session.');
}

export async function openSession(
  context: CommandContext,
  { client, id, mcpServers }: Opening,
): Promise<EditorSession> {
  const servers = mcpServers.map((each) => ({
    name: each.name,
    file: EDITOR,
    written: parseDefinition(definitionOf(each)),
  }));
  const agent = await openLive({
    ...(await agentOptions(context)),
    // The editor shows the checkout, so the work happens there.
    worktree: undefined,
    id,
    flags: context.flags,
    front: 'session',
    approver: (request, signal) => askEditor(editor, { request, call: reporter.describe(request), workspace }, signal),
  });
  const { conversation, workspace } = agent;
  const editor = { client, sessionId: conversation.id };
  const send = (update: acp.SessionUpdate): void =>
    // A closed connection ends the program by itself.
    void client.notify(acp.methods.client.session.update, { sessionId: conversation.id, update }).catch(() => {});
  const reporter = createReporter(agent, send);
  const session: Session = { agent, open: notHere, send: notHere, exit: notHere, aside: (work) => work() };
  let running: { stop: AbortController; done: Promise<unknown> } | undefined;

  await agent.useModel().catch(async (error) => {
    await agent.close();
    throw error;
  });
  agent.mcp.given.push(...servers);
  agent.subscribe(reporter.push);

  async function answer(blocks: acp.ContentBlock[], signal: AbortSignal): Promise<acp.StopReason> {
    const print = (text: string): void => void (text && reporter.say(fenced(unstyled(text))));
    const here = { ...context, session, signal, print, json: false, questions: async () => editorQuestions(editor) };
    const input = await inputOf(blocks, { ...here, workspace });
    const wasCommand = await runSlashCommand(input.text, here).catch((error) => {
      print(describeError(error).message);
      return true;
    });
    if (wasCommand) return 'end_turn';
    reporter.skipNextMessage();
    const { outcome } = await agent.runTurn(input, signal);
    const error = conversation.turn?.error;
    if (!error) return outcome === 'interrupted' ? 'cancelled' : 'end_turn';
    if (error.code === 'refusal') return 'refusal';
    if (outcome === 'error' || outcome === 'auth') throw new UserError(error.code, error.message);
    reporter.say(error.message);
    return outcome === 'limit' ? 'max_turn_requests' : 'end_turn';
  }

  return {
    id: conversation.id,
    modes: () => ({ currentModeId: conversation.mode, availableModes: MODES }),
    setMode(wanted) {
      const mode = MODES.find((each) => each.id === wanted);
      if (!mode) throw new UserError('usage', `The mode must be normal, auto or plan, not "${wanted}".`);
      agent.setMode(mode.id);
    },
    replay() {
      if (conversation.turn)
        readEvents(journalPath(context.workspace, conversation.id), 0, createReporter(agent, send).push);
    },
    announceCommands: async () =>
      send({ sessionUpdate: 'available_commands_update', availableCommands: await availableCommands(context) }),
    async prompt(blocks, withdrawn) {
      // An editor may send the next prompt right behind its cancel.
      if (running?.stop.signal.aborted) await running.done;
      if (running) throw new UserError('usage', 'A turn is running. Wait for it, or cancel it first.');
      const stop = new AbortController();
      const signal = AbortSignal.any([stop.signal, withdrawn]);
      const answered = answer(blocks, signal).finally(() => {
        running = undefined;
      });
      running = { stop, done: Promise.allSettled([answered]) };
      await running.done;
      return signal.aborted ? 'cancelled' : answered;
    },
    cancel: () => running?.stop.abort(),
    async close() {
      running?.stop.abort();
      await running?.done;
      await agent.close();
    },
  };
}
