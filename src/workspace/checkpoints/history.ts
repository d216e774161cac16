import { existsSync } from 'node:fs';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import type { FileChange } from '../../journal/events.ts';
import { readJournal } from '../../journal/read.ts';
import { journalPath } from '../../journal/store.ts';
import { workspaceOf } from '../worktrees/place.ts';
import { chainsOf } from './content.ts';
import { recoverTurns } from './recover.ts';
import { changesIn, type Recorded, readLog } from './turn-log.ts';
import { readUndos } from './undos.ts';

/** A turn that changed files. */
type Checkpoint = {
  turn: number;
  startedAt: string;
  prompt: string;
  /** As the journal has them. Undefined when the turn was killed or is still running. */
  files?: FileChange[];
  /** Undefined when the store no longer has them. */
  changes?: Recorded[];
  isUndone: boolean;
};

/** Oldest first. It first completes the checkpoint of a turn that was killed. */
export async function readCheckpoints(workspace: Workspace, id: string): Promise<Checkpoint[]> {
  const path = journalPath(workspace, id);
  if (!existsSync(path)) return [];
  const undone = new Set(readUndos(workspace, id).flatMap(({ turns }) => turns));
  const turns: Checkpoint[] = [];
  let origin: string | undefined;
  const { conversation } = readJournal(path, id, (event) => {
    const latest = turns.at(-1);
    if (event.type === 'conversation.started') origin = event.forkedFrom;
    else if (event.type === 'turn.started') {
      turns.push({ turn: event.turn, startedAt: event.ts, prompt: '', isUndone: undone.has(event.turn) });
    } else if (latest && event.type === 'user.message') latest.prompt ||= event.text;
    else if (latest && event.type === 'checkpoint.saved') latest.files = event.files;
  });
  const place = workspaceOf(workspace, conversation);
  // In a worktree that was removed, every file would look deleted.
  if (existsSync(place.root)) await recoverTurns(place, id);

  return turns.flatMap((checkpoint) => {
    const log = readLog({ workspace, id, turn: checkpoint.turn }) ?? inherited(workspace, origin, checkpoint);
    const changes = log && changesIn(log);
    const hasChanges = changes ? chainsOf(changes).size > 0 : (checkpoint.files ?? []).length > 0;
    return hasChanges ? [{ ...checkpoint, changes }] : [];
  });
}

/** A fork's first turns were recorded under the conversation that it was copied from. */
function inherited(
  workspace: Workspace,
  id: string | undefined,
  { turn, files }: Checkpoint,
): ReturnType<typeof readLog> {
  return files?.length && id && /^[\w-]+$/.test(id) ? readLog({ workspace, id, turn }) : undefined;
}

/** The last `count` checkpoints that are in effect. `count` is as the user typed it. */
export function latestCheckpoints(checkpoints: Checkpoint[], count: string | undefined): Checkpoint[] {
  if (count !== undefined && !/^0*[1-9]\d*$/.test(count)) {
    throw new UserError(
      'usage',
      `"${count}" is not a number of turns. Give 1 or more, or name a conversation with --id.`,
    );
  }
  return checkpoints.filter(({ isUndone }) => !isUndone).slice(count === undefined ? 0 : -Number(count));
}

export const changesOf = (checkpoints: Checkpoint[]): Recorded[] => checkpoints.flatMap(({ changes }) => changes ?? []);

/** The files of the checkpoints that the store no longer has. */
export const missingPaths = (checkpoints: Checkpoint[]): string[] => [
  ...new Set(checkpoints.flatMap(({ changes, files = [] }) => (changes ? [] : files.map(({ path }) => path)))),
];
