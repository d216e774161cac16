import { existsSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import { readDigest } from '../journal/digest.ts';
import type { EventBody } from '../journal/events.ts';
import { readJournal } from '../journal/read.ts';
import { journalPath, listConversations, resolveId } from '../journal/store.ts';
import type { CommandContext } from './command.ts';

export type Writer = { readonly conversation: Readonly<Conversation>; record(event: EventBody): void };

/** The conversation that `[id]` names: by default the session's own, else the latest. */
export function conversationId({ session, workspace }: CommandContext, prefix?: string): string {
  return session && !prefix ? session.agent.conversation.id : resolveId(workspace, prefix);
}

/** As `conversationId`, for commands that need the journal itself. */
export function storedConversationId(context: CommandContext, prefix?: string): string {
  const id = conversationId(context, prefix);
  if (existsSync(journalPath(context.workspace, id))) return id;
  throw new UserError('no-conversation', 'This conversation has no messages yet.');
}

/** For commands that look on from outside. In the session the default is the latest of the others. */
export function otherConversationId({ session, workspace }: CommandContext, prefix?: string): string {
  const own = session?.agent.conversation.id;
  const id =
    own && !prefix
      ? listConversations(workspace).find((each) => each.id !== own && !each.archived)?.id
      : resolveId(workspace, prefix);
  if (!id) throw new UserError('no-conversation', 'There is no other conversation here yet.');
  if (id === own) throw new UserError('usage', 'That is this conversation. Give the id of another one.');
  return id;
}

/** All but its messages, which is quick however long it is. */
export const skimConversation = (workspace: Workspace, id: string): Conversation =>
  readDigest(journalPath(workspace, id), id).conversation;

export function readConversation(context: CommandContext, prefix?: string): Readonly<Conversation> {
  const id = conversationId(context, prefix);
  const current = context.session?.agent.conversation;
  return current?.id === id ? current : readJournal(journalPath(context.workspace, id), id).conversation;
}

/** Writes through the session's agent, or holds the journal's lock meanwhile. */
export async function withConversation<Result>(
  context: CommandContext,
  prefix: string | undefined,
  use: (writer: Writer) => Result | Promise<Result>,
): Promise<Result> {
  const id = conversationId(context, prefix);
  if (context.session?.agent.conversation.id === id) return use(context.session.agent);
  const { openJournal } = await import('../journal/writer.ts');
  const journal = openJournal(context.workspace, id);
  try {
    return await use(journal);
  } finally {
    journal.close();
  }
}
