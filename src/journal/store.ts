// Where conversations live, and how they are found and listed.
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { UserError } from '../host/errors.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { lockHolder } from '../host/lock.ts';
import { statePath, type Workspace } from '../host/paths.ts';
import type { Conversation } from './conversation.ts';
import { readDigest } from './digest.ts';
import type { Outcome } from './events.ts';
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

export type Stored = { id: string; folder: string; size: number; modified: number };

/** A cache of all summaries in one file, by id. `version` changes with the journal's size and time of change. */
type Listing = Record<string, [version: number, summary: Summary]>;

const JOURNAL = 'events.jsonl';
const LISTING = 'listing.json';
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
  if (turn?.error?.code === 'paused') return 'paused';
  return turn && !turn.outcome ? 'running' : 'idle';
}

const liveState = (state: ConversationState, folder: string): ConversationState =>
  state === 'running' && !lockHolder(folder) ? 'crashed' : state;

export function stateOf(workspace: Workspace, conversation: Conversation): ConversationState {
  return liveState(recordedState(conversation), conversationFolder(workspace, conversation.id));
}

function summaryOf({ id, folder }: Stored): Summary {
  const { conversation } = readDigest(folder + sep + JOURNAL, id);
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

function readListing(path: string): Listing {
  try {
    return (JSON.parse(readFileSync(path, 'utf8')) as Listing | null) ?? {};
  } catch {
    return {};
  }
}

/** Newest first. A journal that cannot be read is reported and hides no other. */
export function listConversations(workspace: Workspace, onUnreadable?: (error: unknown) => void): Summary[] {
  const path = statePath(workspace, 'sessions', LISTING);
  const cached = readListing(path);
  const listing: Listing = {};
  const summaries: Summary[] = [];
  let unlisted = 0;
  for (const stored of storedConversations(workspace)) {
    try {
      const { id, folder } = stored;
      const version = stored.size + Math.floor(stored.modified);
      const known = cached[id]?.[0] === version ? cached[id][1] : undefined;
      if (!known) unlisted++;
      const summary = known ?? summaryOf(stored);
      listing[id] = [version, summary];
      summaries.push(summary.state === 'running' ? { ...summary, state: liveState(summary.state, folder) } : summary);
    } catch (error) {
      onUnreadable?.(error);
    }
  }
  try {
    if (unlisted > MOST_UNLISTED) writeJsonFile(path, listing);
  } catch {
    // Without the cache the next listing is only slower.
  }
  return summaries;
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
