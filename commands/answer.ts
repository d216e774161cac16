import { continueStored } from '../src/cli/continue-stored.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { skimConversation, storedConversationId } from '../src/command/conversation.ts';
import { deliver } from '../src/control/deliver.ts';
import { ANSWERS, checkMessage, type Message, staleAnswer } from '../src/control/message.ts';
import { UserError } from '../src/host/errors.ts';
import type { Conversation } from '../src/journal/conversation.ts';
import type { ApprovalAnswer, ApprovalRequest } from '../src/journal/events.ts';

function answerOf({ args, flags }: CommandContext): ApprovalAnswer {
  const answer = ANSWERS.find((word) => word === args.at(-1)?.toLowerCase());
  if (!answer) throw new UserError('usage', `The answer must be yes, no or always, not "${args.at(-1)}".`);
  if (flags.instead && answer !== 'no') throw new UserError('usage', '--instead goes with the answer no.');
  return { answer, feedback: flags.instead as string | undefined };
}

function meantApproval({ flags, session }: CommandContext, conversation: Conversation): ApprovalRequest {
  const { id, approval } = conversation;
  if (!approval && !flags.approval) {
    throw new UserError(
      'no-approval',
      `Conversation ${id} has no open approval. \`devstation status --all\` shows which have.`,
    );
  }
  // Unless it is named, it is the one that was open when the command was given: nobody has read a later one.
  const givenAt = session ? Date.now() : performance.timeOrigin;
  if (!approval || (flags.approval ? flags.approval !== approval.id : Date.parse(approval.askedAt) > givenAt)) {
    throw staleAnswer(conversation);
  }
  return approval;
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, args, flags } = context;
  const answer = answerOf(context);
  const id = storedConversationId(context, args.at(-2));
  const conversation = skimConversation(workspace, id);
  const approval = meantApproval(context, conversation);
  const message: Message = { type: 'answer', approval, answer };
  checkMessage(conversation, message);
  const named = { ...context, args: [id, answer.answer], flags: { ...flags, approval: approval.id } };
  return deliver(context, id, message, () => continueStored(named, id, message));
}
