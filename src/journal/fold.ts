import type { Conversation } from './conversation.ts';
import { type JournalEvent, PULL_REQUEST } from './events.ts';
import { foldHistory } from './fold-history.ts';
import { foldTurn } from './fold-turn.ts';
import { hostsIn } from './hosts.ts';
import { addUsage } from './usage.ts';

const TITLE_LENGTH = 60;

function titleFrom(text: string): string {
  const line = text.trim().slice(0, 400).split('\n', 1)[0]?.replace(/\s+/g, ' ').trim() ?? '';
  if (line.length <= TITLE_LENGTH) return line;
  return `${line.slice(0, TITLE_LENGTH).replace(/ \S*$|[\ud800-\udbff]$/, '')}…`;
}

/** Takes one event into the state, in place. The same events always give the same state. */
export function fold(conversation: Conversation, event: JournalEvent): void {
  conversation.createdAt ||= event.ts;
  conversation.updatedAt = event.ts;
  foldHistory(conversation, event);
  foldTurn(conversation, event);
  if ('hosts' in event) for (const host of event.hosts ?? []) conversation.hosts.add(host);
  switch (event.type) {
    case 'model.changed': {
      const { type, ts, ...model } = event;
      conversation.model = model;
      break;
    }
    case 'mode.changed':
      conversation.mode = event.mode;
      break;
    case 'title.changed':
      conversation.title = event.title;
      break;
    case 'archive.changed':
      conversation.archived = event.archived;
      break;
    case 'user.message':
      conversation.title ||= titleFrom(event.text);
      for (const host of hostsIn(event.text)) conversation.hosts.add(host);
      conversation.proposal = undefined;
      conversation.isAnswered = false;
      break;
    case 'turn.ended':
      conversation.isAnswered ||= event.outcome === 'done';
      break;
    case 'turn.started':
      // It belongs to no call, and the end of the turn asks it anew.
      if (conversation.approval?.tool === PULL_REQUEST) conversation.approval = undefined;
      break;
    case 'worktree.set': {
      const { type, ts, ...worktree } = event;
      conversation.worktree = worktree;
      break;
    }
    case 'pull.proposed': {
      const { type, ts, ...proposal } = event;
      conversation.proposal = proposal;
      break;
    }
    case 'assistant.message':
    case 'usage.added':
      conversation.usage = addUsage(conversation.usage, event.usage);
      break;
    case 'approval.requested': {
      const { type, ts, ...approval } = event;
      conversation.approval = { ...approval, askedAt: ts };
      break;
    }
    case 'approval.answered':
    case 'tool.started':
    case 'tool.finished':
      if (conversation.approval?.callId === event.callId) conversation.approval = undefined;
      break;
  }
}
