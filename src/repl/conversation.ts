import { existsSync } from 'node:fs';
import type { Agent, AgentOptions } from '../agent/agent.ts';
import { agentOptions } from '../command/agent-options.ts';
import type { CommandContext } from '../command/command.ts';
import { type LiveOptions, openLive } from '../control/live.ts';
import type { JournalEvent } from '../journal/events.ts';
import { readEvents } from '../journal/read.ts';
import { journalPath } from '../journal/store.ts';
import { attend } from '../panes/attend.ts';
import { fullName } from '../providers/naming.ts';
import { askApproval } from '../terminal/approval.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import type { Stage } from './stage.ts';

const REPLAYED = { turns: 3, events: 60 };

function replayEnd({ workspace }: CommandContext, { conversation }: Agent, stage: Stage): void {
  const end: JournalEvent[] = [];
  readEvents(journalPath(workspace, conversation.id), 0, (event) => {
    if (end.push(event) > REPLAYED.events) end.shift();
  });
  const starts = end.flatMap(({ type }, index) => (type === 'turn.started' ? index : [])).slice(-REPLAYED.turns);
  const earlier = (conversation.turn?.number ?? 0) > starts.length ? ' · /export shows the earlier part' : '';
  stage.say(style.dim(`Resumed ${conversation.id} · ${inertLine(conversation.title)}${earlier}`));
  // A saved approval is about to be asked again.
  const asked = conversation.approval ? end.findLastIndex(({ type }) => type === 'approval.requested') : -1;
  stage.view.replay(end.slice(starts[0], asked < 0 ? undefined : asked));
}

/** A new conversation keeps the mode and the chosen model of the one before; a stored one keeps only auto mode. */
function carriedOver(
  { conversation: { mode, model }, engine }: Agent,
  id?: string,
): Pick<AgentOptions, 'mode' | 'model' | 'engine'> {
  if (id) return { mode: mode === 'auto' ? mode : undefined, model: undefined, engine: undefined };
  return { mode, engine: engine(), model: model?.chosen ? (model.insteadOf ?? fullName(model)) : undefined };
}

export async function openConversation(
  context: CommandContext,
  stage: Stage,
  { id, previous, onInput }: { id?: string; previous?: Agent } & Pick<LiveOptions, 'onInput'>,
): Promise<Agent> {
  const options = await agentOptions(context);
  const agent = await openLive({
    ...options,
    ...(previous && carriedOver(previous, id)),
    id,
    flags: context.flags,
    onInput,
    front: 'session',
    approver: (request, signal) => askApproval(stage.questions, request, signal),
  });
  if (process.stdout.isTTY) {
    stage.onQuestion = (await attend(agent, { ...options, front: 'session', stream: process.stdout })).asking;
  }
  if (previous) await stage.clear();
  if (id) replayEnd(context, agent, stage);
  return agent;
}

export function sayHowToResume(
  { workspace, flags }: CommandContext,
  { conversation: { id } }: Agent,
  stage: Stage,
): void {
  if (!existsSync(journalPath(workspace, id))) return;
  const where = flags.directory ? ` (in ${inertLine(workspace.cwd)})` : '';
  stage.view.print(`${style.dim(`To go on${where}:`)} devstation resume ${id}`);
}
