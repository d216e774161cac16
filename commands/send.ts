import { continueStored } from '../src/cli/continue-stored.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { skimConversation, storedConversationId } from '../src/command/conversation.ts';
import { deliver } from '../src/control/deliver.ts';
import { checkMessage, type Message } from '../src/control/message.ts';
import { errorCode, UserError } from '../src/host/errors.ts';
import { matchingIds } from '../src/journal/store.ts';

/** A mistyped id must not become text for another conversation, so in doubt the first word is an id. */
function split({ args, workspace }: CommandContext): { prefix?: string; text: string } {
  const [first = '', ...rest] = args;
  const ids = /^\w{3,}$/.test(first) ? matchingIds(workspace, first) : [];
  const looksLikeId = ids.length > 0 || /^[a-z]+\d\w*$/i.test(first);
  const isId = rest.length === 0 ? ids.includes(first) : !/\s/.test(first) && (rest.length === 1 || looksLikeId);
  return { prefix: isId ? first : undefined, text: (isId ? rest : args).join(' ').trim() };
}

function addressee(context: CommandContext, prefix: string | undefined): string {
  try {
    return storedConversationId(context, prefix);
  } catch (error) {
    if (errorCode(error) !== 'unknown-id') throw error;
    throw new UserError(
      'unknown-id',
      `${(error as UserError).message} If that word is text, put the whole text in quotes.`,
    );
  }
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const { prefix, text } = split(context);
  if (!text) throw new UserError('usage', 'Say what to send, as in: devstation send "use the staging database"');
  const id = addressee(context, prefix);
  const message: Message = { type: 'send', text };
  checkMessage(skimConversation(context.workspace, id), message);
  // Through the mailbox, the session would wait for a turn that is queued behind this very command.
  if (id === context.session?.agent.conversation.id) return void context.session.send({ text });
  return deliver(context, id, message, () => continueStored({ ...context, args: [id, text] }, id, message));
}
