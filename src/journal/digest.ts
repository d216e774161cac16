// A conversation without its messages, saved beside the journal. A reader starts from it and folds only what came
// after, so that the length of a journal costs `status`, `watch` and `sessions` nothing.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeJsonFile } from '../host/json-file.ts';
import { type Conversation, emptyConversation, type Turn } from './conversation.ts';
import type { FileChange } from './events.ts';
import { fold } from './fold.ts';
import { markAt, readEvents, readJournal } from './read.ts';

/** `conversation` may lack the model's history, and all but the latest commands of its turn. */
export type Digest = { conversation: Conversation; offset: number };

type SavedTurn = Omit<Turn, 'files'> & { files: FileChange[] };
type Saved = { offset: number; mark: string; conversation: Partial<Omit<Conversation, 'turn'>>; turn?: SavedTurn };

/** How far a journal may grow beyond its digest. */
export const DIGEST_LAG_BYTES = 128 * 1024;
const SHORT_JOURNAL_BYTES = 32 * 1024;
const LATEST_COMMANDS = 100;

const digestPath = (journal: string): string => join(dirname(journal), 'summary.json');

export function saveDigest(journal: string, { conversation, offset }: Digest): void {
  const { messages, held, context, seen, changedFiles, hosts, marks, rewinds, turn, ...rest } = conversation;
  const pending = rest.pending.map(({ call, started }) => ({ call: { ...call, arguments: '' }, started }));
  const commands = turn?.commands.slice(-LATEST_COMMANDS) ?? [];
  try {
    writeJsonFile(digestPath(journal), {
      offset,
      mark: markAt(journal, offset),
      conversation: { ...rest, pending },
      turn: turn && { ...turn, requests: [], files: [...turn.files.values()], commands },
    } satisfies Saved);
  } catch {
    // Without it the next reader is only slower.
  }
}

function fromSaved(journal: string, id: string): Digest | undefined {
  try {
    const saved = JSON.parse(readFileSync(digestPath(journal), 'utf8')) as Saved;
    if (saved.mark !== markAt(journal, saved.offset)) return undefined;
    const turn = saved.turn && { ...saved.turn, files: new Map(saved.turn.files.map((file) => [file.path, file])) };
    const conversation = { ...emptyConversation(id), ...saved.conversation, id, turn };
    let needsHistory = false;
    const offset = readEvents(journal, saved.offset, (event) => {
      needsHistory ||= event.type === 'history.rewound' || event.type === 'history.restored';
      fold(conversation, event);
    });
    if (needsHistory) return undefined;
    if (offset - saved.offset > 2 * DIGEST_LAG_BYTES) saveDigest(journal, { conversation, offset });
    return { conversation, offset };
  } catch {
    // Damaged: the journal has it all.
    return undefined;
  }
}

export function readDigest(journal: string, id: string): Digest {
  const saved = existsSync(digestPath(journal)) && fromSaved(journal, id);
  if (saved) return saved;
  const whole = readJournal(journal, id);
  // Folding a short journal again takes about as long as saving its digest.
  if (whole.offset > SHORT_JOURNAL_BYTES) saveDigest(journal, whole);
  return whole;
}
