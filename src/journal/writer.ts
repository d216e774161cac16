import { appendFileSync, closeSync, fdatasyncSync, fstatSync, openSync, statSync, truncateSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import { tryLock } from '../host/lock.ts';
import { ensureStateFolder, type Workspace } from '../host/paths.ts';
import { maskLongSecrets, maskOutput, maskSecrets } from '../host/secrets.ts';
import { type Conversation, emptyConversation } from './conversation.ts';
import { DIGEST_LAG_BYTES, saveDigest } from './digest.ts';
import { type EventBody, JOURNAL_FORMAT, type JournalEvent } from './events.ts';
import { fold } from './fold.ts';
import { markOpened } from './listing.ts';
import { bytesAt, parseEvent, readJournal } from './read.ts';
import { conversationFolder, journalPath, newConversationId, randomId } from './store.ts';

export type Journal = {
  readonly conversation: Conversation;
  /** Writes the event, folds it in and returns it as stored. If it throws, nothing has changed. */
  record(body: EventBody): JournalEvent;
  close(): void;
};

type OpenFile = {
  append(text: string): void;
  /** Saves the digest if the journal has grown far beyond it. */
  keepUp(conversation: Conversation): void;
  flush(conversation: Conversation): void;
  close(): void;
};

/** A new conversation leaves nothing on disk while it has only these. */
const PREAMBLE = new Set<EventBody['type']>(['conversation.started', 'model.changed', 'mode.changed', 'notice']);

/** A weak password such as "message" must not break our own words, or the paths that undo and merge go by. */
const TAGS = new Set(['type', 'role', 'outcome', 'mode']);
const OF_PATHS = new Set<EventBody['type']>(['checkpoint.saved', 'worktree.set']);
/** Where output is kept. It may hold values from the workspace's `.env`. */
const OF_OUTPUT = new Set<EventBody['type']>(['tool.finished', 'check.finished', 'user.command']);
const OUTPUT_FIELDS = new Set(['text', 'output', 'diff']);

const storable =
  (type: EventBody['type']) =>
  (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    if (OF_OUTPUT.has(type) && OUTPUT_FIELDS.has(key)) return maskOutput(value.toWellFormed());
    return (TAGS.has(key) || OF_PATHS.has(type) ? maskLongSecrets : maskSecrets)(value.toWellFormed());
  };

/** An event as the journal holds it. Requests are made from the same, so neither gets a key or broken text. */
export function stamp(body: EventBody): { line: string; event: JournalEvent } {
  const { type, ...rest } = body;
  const line = JSON.stringify({ type, ts: new Date().toISOString(), ...rest }, storable(type));
  return { line: `${line}\n`, event: JSON.parse(line) as JournalEvent };
}

export function lockConversation(workspace: Workspace, id: string): () => void {
  const lock = tryLock(conversationFolder(workspace, id));
  if ('release' in lock) return lock.release;
  throw new UserError(
    'locked',
    `Conversation ${id} is open in another terminal (process ${lock.holder}). ` +
      `Follow it with \`devstation status ${id} -f\`, or work on a copy with \`devstation fork ${id}\`.`,
  );
}

function openFile(workspace: Workspace, id: string, release: () => void): OpenFile {
  const path = journalPath(workspace, id);
  const file = openSync(path, 'a', 0o600);
  let { size } = fstatSync(file);
  let digested = size;
  function digest(conversation: Conversation): void {
    saveDigest(path, { conversation, offset: size });
    digested = size;
  }
  return {
    append(text) {
      try {
        appendFileSync(file, text);
      } catch (error) {
        // A full disk leaves part of a record, which would swallow the next one.
        truncateSync(path, size);
        throw Object.assign(error as Error, { path });
      }
      size += Buffer.byteLength(text);
    },
    keepUp(conversation) {
      if (size - digested > DIGEST_LAG_BYTES) digest(conversation);
    },
    flush(conversation) {
      fdatasyncSync(file);
      digest(conversation);
    },
    close() {
      closeSync(file);
      release();
    },
  };
}

/** A kill can cut the last record. If only its newline is missing it is kept. */
function mendTail(path: string, offset: number, conversation: Conversation): void {
  const tail = bytesAt(path, offset, statSync(path).size - offset);
  if (tail.length === 0) return;
  const event = parseEvent(tail.toString());
  if (event) {
    appendFileSync(path, '\n');
    fold(conversation, event);
  } else truncateSync(path, offset);
}

function writerOf(workspace: Workspace, conversation: Conversation, opened?: OpenFile): Journal {
  let file = opened;
  let preamble = '';
  let unflushed = false;
  const create = (): OpenFile => {
    ensureStateFolder(workspace, 'sessions', conversation.id);
    return openFile(workspace, conversation.id, lockConversation(workspace, conversation.id));
  };
  return {
    conversation,
    record(body) {
      const { line, event } = stamp(body.type === 'approval.requested' ? { ...body, id: randomId() } : body);
      if (!file && PREAMBLE.has(body.type)) preamble += line;
      else {
        file ??= create();
        file.append(preamble + line);
        preamble = '';
      }
      fold(conversation, event);
      unflushed = body.type !== 'turn.ended';
      if (unflushed) file?.keepUp(conversation);
      else file?.flush(conversation);
      return event;
    },
    close() {
      if (unflushed) file?.flush(conversation);
      file?.close();
    },
  };
}

export function createJournal(workspace: Workspace): Journal {
  const id = newConversationId(workspace);
  const journal = writerOf(workspace, emptyConversation(id));
  journal.record({ type: 'conversation.started', format: JOURNAL_FORMAT, id });
  return journal;
}

/** Becomes the one writer of a stored conversation, or throws `locked`. */
export function openJournal(workspace: Workspace, id: string): Journal {
  const release = lockConversation(workspace, id);
  try {
    const path = journalPath(workspace, id);
    const { conversation, offset } = readJournal(path, id);
    markOpened(workspace, id);
    mendTail(path, offset, conversation);
    const journal = writerOf(workspace, conversation, openFile(workspace, id, release));
    if (!conversation.createdAt) journal.record({ type: 'conversation.started', format: JOURNAL_FORMAT, id });
    return journal;
  } catch (error) {
    release();
    throw error;
  }
}
