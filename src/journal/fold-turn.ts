// The part of the fold that builds the receipt.
import type { Conversation, Turn } from './conversation.ts';
import type { FileChange, JournalEvent } from './events.ts';
import { addUsage, NO_USAGE } from './usage.ts';

function addChange(files: Map<string, FileChange>, { path, change, added, removed }: FileChange): void {
  const before = files.get(path);
  if (!before) files.set(path, { path, change, added, removed });
  else if (before.change !== 'added') {
    const net = change === 'deleted' ? change : 'modified';
    files.set(path, { path, change: net, added: before.added + added, removed: before.removed + removed });
  } else if (change === 'deleted') files.delete(path);
  else files.set(path, { ...before, added: before.added + added - removed });
}

/** The files changed by a turn and by the turns that it continues. */
export function filesOf(turn: Turn): FileChange[] {
  const files = new Map<string, FileChange>();
  for (const change of [...turn.earlierFiles, ...turn.files.values()]) addChange(files, change);
  return [...files.values()];
}

/** The turn is saved at an approval or paused: what takes it up does the same job, on the same terms. */
export const isSuspended = (turn: Turn | undefined): boolean =>
  turn?.outcome === 'needs-approval' || turn?.error?.code === 'paused';

/** What a turn that continues this one starts with. Never below zero, whatever a journal says. */
export function carriedFrom(turn: Turn | undefined): Turn['carried'] {
  if (!turn || !isSuspended(turn)) return { steps: 0, usd: 0 };
  const usd = turn.carried.usd + (turn.usage.costUsd ?? 0);
  return { steps: turn.carried.steps + turn.steps, usd: Math.max(0, usd) || 0 };
}

export function foldTurn(conversation: Conversation, event: JournalEvent): void {
  const { turn } = conversation;
  if (event.type === 'turn.started') {
    const earlier = event.continues ? turn : undefined;
    conversation.turn = {
      number: event.turn,
      front: event.front,
      startedAt: event.ts,
      requests: earlier?.requests ?? [],
      answer: '',
      answerIsCut: false,
      steps: 0,
      files: new Map(),
      earlierFiles: earlier ? filesOf(earlier) : [],
      commands: earlier?.commands ?? [],
      usage: NO_USAGE,
      carried: carriedFrom(earlier),
    };
  }
  if (!turn || turn.outcome) return;
  switch (event.type) {
    case 'user.message':
      turn.requests.push({ text: event.text, attached: event.attached });
      break;
    case 'note':
      if (event.ofRequest) turn.requests.push({ text: 'With these instructions:', attached: event.text });
      break;
    case 'assistant.message':
      turn.steps++;
      turn.answer = turn.answerIsCut ? turn.answer + event.text : event.text;
      turn.answerIsCut = event.stop === 'length' && event.calls.length === 0;
      turn.usage = addUsage(turn.usage, event.usage);
      break;
    case 'usage.added':
      turn.usage = addUsage(turn.usage, event.usage);
      break;
    case 'tool.finished':
      for (const change of event.changes ?? []) {
        addChange(turn.files, change);
        conversation.changedFiles.add(change.path);
      }
      if (event.changes?.length) for (const run of turn.commands) run.afterLastEdit = false;
      if (event.command) turn.commands.push({ ...event.command, afterLastEdit: true });
      break;
    case 'check.finished':
      turn.commands.push({ command: event.command, exitCode: event.exitCode, afterLastEdit: true });
      break;
    case 'checkpoint.saved':
      if (event.turn === turn.number) turn.files = new Map(event.files.map((change) => [change.path, change]));
      for (const { path } of event.files) conversation.changedFiles.add(path);
      break;
    case 'turn.ended':
      turn.outcome = event.outcome;
      turn.error = event.error;
      break;
  }
}
