// Where conversations live, and how they are found and listed.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { UserError } from '../host/errors.ts';
import { lockHolder } from '../host/lock.ts';
import { statePath, type Workspace } from '../host/paths.ts';
import type { Conversation } from './conversation.ts';
import { readDigest } from './digest.ts';
import type { Outcome } from './events.ts';
import { type Listed, prepareListing, readListing, writeListing } from './listing.ts';
import type { Usage } from './messages.ts';

export type ConversationState = 'running' | 'needs-approval' | 'paused' | 'idle' | 'crashed';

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
  worktree?: Conversation['worktree'];
};

/** `summary` is there when the listing has one that still holds. */
export type Stored = { id: string; size: number; modified: number; summary?: Summary };

const ID = /^[\w-]+$/;
const JOURNAL = 'events.jsonl';
/** Reading this many digests costs about as much as writing the listing. */
const MOST_UNLISTED = 50;

export const conversationFolder = (workspace: Workspace, id: string): string => statePath(workspace, 'sessions', id);
export const journalPath = (workspace: Workspace, id: string): string => statePath(workspace, 'sessions', id, JOURNAL);

/** Between a00000 and zzzzzz, so that an id never looks like a number. */
export const randomId = (): string => Math.floor((10 + Math.random() * 26) * 36 ** 5).toString(36);

export function newConversationId(workspace: Workspace): string {
  const id = randomId();
  return existsSync(join(workspace.state, 'sessions', id)) ? newConversationId(workspace) : id;
}

/** Newest first. */
export function storedConversations(workspace: Workspace): Stored[] {
  const sessions = statePath(workspace, 'sessions');
  if (!existsSync(sessions)) return [];
  const { entries, opened } = readListing<Summary>(workspace);
  const unseen = new Set(readdirSync(sessions));
  const doubtful = new Set(opened);
  const earlier = new Map<string, Stored>();
  const found: Stored[] = [];
  for (const entry of entries) {
    if (doubtful.has(entry?.id)) earlier.set(entry.id, entry);
    else if (unseen.delete(entry?.id) && ID.test(entry.id)) found.push(entry);
  }
  for (const id of unseen) {
    const isFolder = ID.test(id) && lstatSync(sessions + sep + id, { throwIfNoEntry: false })?.isDirectory();
    const stats = isFolder ? lstatSync(sessions + sep + id + sep + JOURNAL, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) continue;
    const before = earlier.get(id);
    const isSame = before?.size === stats.size && before.modified === stats.mtimeMs;
    found.push(isSame ? before : { id, size: stats.size, modified: stats.mtimeMs });
  }
  return found.sort((a, b) => b.modified - a.modified);
}

/** An open turn is `running` as far as the journal can tell. */
function recordedState({ approval, turn }: Conversation): ConversationState {
  if (approval) return 'needs-approval';
  if (turn?.error?.code === 'paused') return 'paused';
  return turn && !turn.outcome ? 'running' : 'idle';
}

const liveState = (state: ConversationState, folder: string): ConversationState =>
  state === 'running' && !lockHolder(folder) ? 'crashed' : state;

export function stateOf(workspace: Workspace, conversation: Conversation): ConversationState {
  return liveState(recordedState(conversation), conversationFolder(workspace, conversation.id));
}

function summaryOf(workspace: Workspace, id: string): Summary {
  const { conversation } = readDigest(journalPath(workspace, id), id);
  const { title, turn, model, createdAt, updatedAt, archived, usage, worktree } = conversation;
  return {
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
    worktree,
  };
}

/** Newest first. A journal that cannot be read is reported and hides no other. */
export function listConversations(workspace: Workspace, onUnreadable?: (error: unknown) => void): Summary[] {
  const all = storedConversations(workspace);
  const unlisted = all.filter(({ summary }) => !summary).map(({ id }) => id);
  const renews = unlisted.length > MOST_UNLISTED && attempt(() => prepareListing(workspace, unlisted) ?? true);
  const readable = all.filter((stored): stored is Listed<Summary> => {
    try {
      stored.summary ??= summaryOf(workspace, stored.id);
      return true;
    } catch (error) {
      onUnreadable?.(error);
      return false;
    }
  });
  if (renews) attempt(() => writeListing(workspace, readable));
  return readable.map(({ id, summary }) =>
    summary.state === 'running'
      ? { ...summary, state: liveState(summary.state, conversationFolder(workspace, id)) }
      : summary,
  );
}

export function matchingIds(workspace: Workspace, prefix: string): string[] {
  const wanted = prefix.toLowerCase();
  if (ID.test(wanted) && existsSync(journalPath(workspace, wanted))) return [wanted];
  return storedConversations(workspace)
    .map(({ id }) => id)
    .filter((id) => id.startsWith(wanted));
}

/** The id that a prefix names. Without one, the latest conversation that is not archived. */
export function resolveId(workspace: Workspace, prefix?: string): string {
  if (!prefix) {
    const latest = storedConversations(workspace).find(
      ({ id, summary }) => !(summary ?? summaryOf(workspace, id)).archived,
    );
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
