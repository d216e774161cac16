import { forgetAgent } from '../agent/external/remembered.ts';
import type { Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import { lockConversation } from '../journal/writer.ts';
import { removeConversation } from '../workspace/worktrees/remove.ts';
import { forgetTerms } from './terms.ts';

/** With its worktree, whatever that holds. Throws `locked` while the conversation is open. */
export async function deleteConversation(
  workspace: Workspace,
  conversation: Pick<Conversation, 'id' | 'createdAt' | 'worktree'>,
): Promise<void> {
  const release = lockConversation(workspace, conversation.id);
  await removeConversation(workspace, conversation).finally(release);
  forgetTerms(conversation);
  forgetAgent(conversation);
}
