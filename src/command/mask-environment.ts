import { readTerms } from '../control/terms.ts';
import { readDigest } from '../journal/digest.ts';
import { journalPath } from '../journal/store.ts';
import type { CommandContext } from './command.ts';

/** For a command that shows a conversation's files, where its commands may have written secrets. */
export async function maskEnvironmentOf({ workspace }: CommandContext, id: string): Promise<void> {
  const { env } = readTerms(workspace, readDigest(journalPath(workspace, id), id).conversation).flags;
  if (env) await (await import('../environments/open.ts')).maskSecretsOf(String(env), workspace);
}
