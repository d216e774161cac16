import { renameSync, writeFileSync } from 'node:fs';
import { ensureStateFolder, type Workspace } from '../host/paths.ts';
import { JOURNAL_FORMAT } from './events.ts';
import { readJournal } from './read.ts';
import { journalPath, newConversationId } from './store.ts';
import { stamp } from './writer.ts';

/** Copies a conversation, live or not, under a new id, which it returns. */
export function forkConversation(workspace: Workspace, from: string): string {
  const id = newConversationId(workspace);
  const lines = [stamp({ type: 'conversation.started', format: JOURNAL_FORMAT, id, forkedFrom: from }).line];
  const { conversation } = readJournal(journalPath(workspace, from), from, (event) => {
    if (event.type !== 'conversation.started' && event.type !== 'archive.changed')
      lines.push(`${JSON.stringify(event)}\n`);
  });
  // The original may still run these calls, so the copy never does.
  for (const { call } of conversation.pending) {
    const text = 'The conversation was forked before this call finished, so its outcome is unknown.';
    const { line } = stamp({
      type: 'tool.finished',
      callId: call.id,
      tool: call.name,
      subject: '',
      text,
      isError: true,
    });
    lines.push(line);
  }
  if (conversation.turn && !conversation.turn.outcome)
    lines.push(stamp({ type: 'turn.ended', outcome: 'interrupted' }).line);
  lines.push(stamp({ type: 'title.changed', title: `${conversation.title} (fork)` }).line);

  ensureStateFolder(workspace, 'sessions', id);
  const path = journalPath(workspace, id);
  writeFileSync(`${path}.tmp`, lines.join(''), { mode: 0o600 });
  renameSync(`${path}.tmp`, path);
  return id;
}
