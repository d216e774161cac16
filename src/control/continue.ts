// Taking up a conversation as it was left.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandContext, CommandResult, Flags } from '../command/command.ts';
import { conversationId, skimConversation } from '../command/conversation.ts';
import { contextWith } from '../command/flag-settings.ts';
import { errorCode } from '../host/errors.ts';
import { isSuspended } from '../journal/fold-turn.ts';
import { journalPath } from '../journal/store.ts';
import { deliver } from './deliver.ts';
import { readTerms } from './terms.ts';

/** The context with the conversation's own mode, limits and folder. Flags that are given now win. */
export function onSameTerms(context: CommandContext, id: string): CommandContext {
  const conversation = skimConversation(context.workspace, id);
  const terms = readTerms(context.workspace, conversation);
  const flags: Flags = { ...terms.flags, ...(terms.auto && !context.flags.plan && { yes: true }), ...context.flags };
  const workspace = { ...context.workspace, cwd: join(context.workspace.root, terms.folder) };
  return contextWith(context, { flags, workspace });
}

/** For `resume`: only a job that was paused or saved at an approval keeps its terms. */
export function resumingTerms(context: CommandContext, id: string): CommandContext {
  const { turn } = skimConversation(context.workspace, id);
  return isSuspended(turn) ? onSameTerms(context, id) : context;
}

/** Lifts a pause in the process that has the conversation open. Undefined when there is no such pause. */
export async function resumeWhereOpen(context: CommandContext, prefix?: string): Promise<CommandResult | undefined> {
  const id = conversationId(context, prefix);
  if (!existsSync(journalPath(context.workspace, id))) return undefined;
  return deliver(context, id, { type: 'resume' }, async () => undefined).catch((error) => {
    if (!['not-paused', 'not-owner', 'unreachable'].includes(errorCode(error) ?? '')) throw error;
    return undefined;
  });
}
