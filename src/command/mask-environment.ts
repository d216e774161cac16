import { readTerms } from '../control/terms.ts';
import type { CommandContext } from './command.ts';
import { skimConversation } from './conversation.ts';

/** For a command that shows a conversation's files, where its commands may have written secrets. */
export async function maskEnvironmentOf({ workspace }: CommandContext, id: string): Promise<void> {
  const { env } = readTerms(workspace, skimConversation(workspace, id)).flags;
  if (env) await (await import('../environments/open.ts')).maskSecretsOf(String(env), workspace);
}
