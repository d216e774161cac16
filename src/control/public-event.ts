// Events as `events` and `watch` give them to scripts.
import type { EventBody, JournalEvent } from '../journal/events.ts';

const RECORDED: Record<EventBody['type'], true> = {
  'conversation.started': true,
  'context.set': true,
  'model.changed': true,
  'mode.changed': true,
  'title.changed': true,
  'archive.changed': true,
  'turn.started': true,
  'user.message': true,
  note: true,
  notice: true,
  'assistant.message': true,
  'request.retry': true,
  'approval.requested': true,
  'approval.answered': true,
  'tool.started': true,
  'tool.finished': true,
  'check.finished': true,
  'usage.added': true,
  'output.hidden': true,
  'history.compacted': true,
  'checkpoint.saved': true,
  'history.rewound': true,
  'history.restored': true,
  'user.command': true,
  'worktree.set': true,
  'pull.proposed': true,
  'turn.ended': true,
};

export const EVENT_TYPES = ['stream.ready', ...Object.keys(RECORDED), 'conversation.crashed'];

/** Bulky, and of use only to the model. */
const LEFT_OUT = ['system', 'tools', 'replay', 'images', 'attached', 'seen'];

export function publicEvent(event: JournalEvent): Record<string, unknown> {
  return Object.fromEntries(Object.entries(event).filter(([name]) => !LEFT_OUT.includes(name)));
}
