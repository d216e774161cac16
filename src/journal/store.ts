// Where conversations live, and how they are found and listed.
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { UserError } from '../host/errors.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { lockHolder } from '../host/lock.ts';
import { statePath, type Workspace } from '../host/paths.ts';
import type { Conversation } from './conversation.ts';
import type { Outcome } from './events.ts';
import type { Usage } from './messages.ts';
import { readJournal } from './read.ts';

export type ConversationState = 'running' | 'needs-approval' | 'idle' | 'crashed';

export type Summary = {
  id: string;
  title: string;
  state: ConversationState;
  outcome: Outcome | null;
  model: string | null;
  turns: number;
  createdAt: string;
  updatedAt: string;
  archived: boolean;
  usage: Usage;
};

type Stored = { id: string; folder: string; size: number; modified: number };

const JOURNAL = 'events.jsonl';
const SUMMARY = 'summary.json';

export const conversationFolder = (workspace: Workspace, id: string): string => statePath(workspace, 'sessions', id);
export const journalPath = (workspace: Workspace, id: string): string => statePath(workspace, 'sessions', id, JOURNAL);

export function newConversationId(workspace: Workspace): string {
  // Between a00000 and zzzzzz, so that an id never looks like a number.
  const id = Math.floor((10 + Math.random() * 26) * 36 ** 5).toString(36);
  return existsSync(join(workspace.state, 'sessions', id)) ? newConversationId(workspace) : id;
}

/** Newest first. */
function storedConversations(workspace: Workspace): Stored[] {
  const sessions = statePath(workspace, 'sessions');
  if (!existsSync(sessions)) return [];
  return readdirSync(sessions, { withFileTypes: true })
    .flatMap((entry) => {
      if (!entry.isDirectory() || !/^[\w-]+$/.test(entry.name)) return [];
      const folder = sessions + sep + entry.name;
      const stats = lstatSync(folder + sep + JOURNAL, { throwIfNoEntry: false });
      return stats?.isFile() ? { id: entry.name, folder, size: stats.size, modified: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.modified - a.modified);
}

/** An open turn is `running` as far as the journal can tell. */
function recordedState({ approval, turn }: Conversation): ConversationState {
  if (approval) return 'needs-approval';
  return turn && !turn.outcome ? 'running' : 'idle';
}

const liveState = (state: ConversationState, folder: string): ConversationState =>
  state === 'running' && !lockHolder(folder) ? 'crashed' : state;

export function stateOf(workspace: Workspace, conversation: Conversation): ConversationState {
  return liveState(recordedState(conversation), conversationFolder(workspace, conversation.id));
}

/** Saves what a listing needs beside the journal, as a cache that holds while the journal has `size` bytes. */
export function saveSummary(folder: string, conversation: Conversation, size: number): Summary {
  const { id, title, turn, model, createdAt, updatedAt, archived, usage } = conversation;
  const summary: Summary = {
    id,
    title,
    state: recordedState(conversation),
    outcome: turn?.outcome ?? null,
    model: model?.model ?? null,
    turns: turn?.number ?? 0,
    createdAt,
    updatedAt,
    archived,
    usage,
  };
  try {
    writeJsonFile(join(folder, SUMMARY), { size, summary });
  } catch {
    // Without the cache the next listing is only slower.
  }
  return summary;
}

function summaryOf({ id, folder, size }: Stored): Summary {
  try {
    const cached = JSON.parse(readFileSync(folder + sep + SUMMARY, 'utf8')) as { size: number; summary: Summary };
    if (cached.size === size && cached.summary.id === id) return cached.summary;
  } catch {
    // Missing or damaged: the journal has it all.
  }
  return saveSummary(folder, readJournal(join(folder, JOURNAL), id).conversation, size);
}

/** Newest first. A journal that cannot be read is reported and hides no other. */
export function listConversations(workspace: Workspace, onUnreadable?: (error: unknown) => void): Summary[] {
  return storedConversations(workspace).flatMap((stored) => {
    try {
      const summary = summaryOf(stored);
      return { ...summary, state: liveState(summary.state, stored.folder) };
    } catch (error) {
      onUnreadable?.(error);
      return [];
    }
  });
}

export function matchingIds(workspace: Workspace, prefix: string): string[] {
  const wanted = prefix.toLowerCase();
  if (/^[\w-]+$/.test(wanted) && existsSync(journalPath(workspace, wanted))) return [wanted];
  return storedConversations(workspace)
    .map(({ id }) => id)
    .filter((id) => id.startsWith(wanted));
}

/** The id that a prefix names. Without one, the latest conversation that is not archived. */
export function resolveId(workspace: Workspace, prefix?: string): string {
  if (!prefix) {
    const latest = storedConversations(workspace).find((stored) => !summaryOf(stored).archived);
    if (latest) return latest.id;
    throw new UserError('no-conversation', `No conversations in ${workspace.root} yet. Start one with \`devstation\`.`);
  }
  const ids = matchingIds(workspace, prefix);
  const [id] = ids;
  if (!id)
    throw new UserError('unknown-id', `No conversation here starts with "${prefix}". See \`devstation sessions\`.`);
  if (ids.length > 1) {
    throw new UserError('ambiguous-id', `"${prefix}" fits ${ids.slice(0, 5).join(', ')}. Type more of the id.`);
  }
  return id;
}
