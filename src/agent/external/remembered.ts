// The agent that the user chose for a conversation. It is kept in the personal folder, because a journal could come
// with a clone and so must never name a command.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonFile } from '../../host/json-file.ts';
import { personalFolder, type Workspace } from '../../host/paths.ts';
import type { Conversation } from '../../journal/conversation.ts';

type Known = Pick<Conversation, 'id' | 'createdAt'>;

const pathOf = ({ id, createdAt }: Known): string =>
  join(personalFolder(), 'agents', `${id}-${Date.parse(createdAt)}.json`);

export function rememberAgent({ state }: Workspace, conversation: Known, agent: string): void {
  try {
    writeJsonFile(pathOf(conversation), { state, agent });
  } catch {
    // In a read-only home the choice lasts for this run.
  }
}

/** Undefined in a copy of the project, where a relative command would be another program. */
export function recallAgent({ state }: Workspace, conversation: Known): string | undefined {
  try {
    const stored = JSON.parse(readFileSync(pathOf(conversation), 'utf8'));
    return stored.state === state && typeof stored.agent === 'string' ? stored.agent : undefined;
  } catch {
    return undefined;
  }
}

export function forgetAgent(conversation: Known): void {
  rmSync(pathOf(conversation), { force: true });
}
