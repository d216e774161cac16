// A schedule's latest run. Its outcome and cost are read from the journal, so they stay true after an `answer`.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { lockHolder } from '../host/lock.ts';
import { findWorkspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import { readDigest } from '../journal/digest.ts';
import type { Outcome } from '../journal/events.ts';
import { type ConversationState, journalPath, stateOf } from '../journal/store.ts';
import { folderOf, isStored } from './store.ts';

/** `ids` has several conversations with --tries. `outcome` stands in when none of them can be read. */
export type RunRecord = { startedAt: string; folder: string; ids: string[]; outcome?: Outcome; error?: string };

export type LastRun = Pick<RunRecord, 'startedAt' | 'folder' | 'error'> & {
  id?: string;
  outcome: Outcome | Exclude<ConversationState, 'idle'>;
  costUsd: number | null;
};

const UNFINISHED = ['running', 'needs-approval', 'paused'];
const pathOf = (name: string): string => join(folderOf(name), 'last.json');

export function recordRun(name: string, record: RunRecord): void {
  // It may have been removed while it ran.
  if (isStored(name)) writeJsonFile(pathOf(name), record);
}

export function readRecord(name: string): RunRecord | undefined {
  const record = attempt(() => JSON.parse(readFileSync(pathOf(name), 'utf8')) as RunRecord);
  return Array.isArray(record?.ids) ? record : undefined;
}

export function conversationsOf({ folder, ids }: RunRecord): Conversation[] {
  return ids.flatMap((id) => {
    try {
      const journal = journalPath(findWorkspace(folder), id);
      return existsSync(journal) ? readDigest(journal, id).conversation : [];
    } catch {
      // Gone with its workspace, or damaged. Either way nobody can continue it.
      return [];
    }
  });
}

export const isUnfinished = ({ outcome }: Pick<LastRun, 'outcome'>): boolean => UNFINISHED.includes(outcome);

export function lastRun(name: string): LastRun | undefined {
  const record = readRecord(name);
  if (!record) return undefined;
  const { startedAt, folder } = record;
  const conversations = conversationsOf(record);
  const costs = conversations.map(({ usage }) => usage.costUsd);
  const costUsd = costs.length === 0 || costs.includes(null) ? null : (costs as number[]).reduce((a, b) => a + b);
  const runs = conversations.map((conversation): Pick<LastRun, 'id' | 'outcome' | 'error'> => {
    const { id, turn } = conversation;
    const state = stateOf(findWorkspace(folder), conversation);
    return { id, outcome: state === 'idle' ? (turn?.outcome ?? 'interrupted') : state, error: turn?.error?.message };
  });
  const shown = runs.find(isUnfinished) ?? runs.find(({ outcome }) => outcome === 'done') ?? runs[0];
  if (shown) return { startedAt, folder, ...shown, costUsd };
  const runner = lockHolder(folderOf(name));
  const isStarting = runner && runner !== process.pid;
  // An approval that went with its conversation waits for nobody.
  const ended = record.outcome === 'needs-approval' ? 'interrupted' : record.outcome;
  return { startedAt, folder, outcome: ended ?? (isStarting ? 'running' : 'crashed'), error: record.error, costUsd };
}

/** What an unfinished run waits for. */
export function waitingFor({ id, outcome, folder }: LastRun): string {
  if (outcome === 'needs-approval') {
    return `waits for an approval. In ${folder}: devstation status ${id}, then devstation answer ${id} yes (or no)`;
  }
  if (outcome === 'paused') return `is paused. In ${folder}: devstation resume ${id}`;
  return `is still running${id ? `. In ${folder}: devstation status -f ${id}` : '.'}`;
}
