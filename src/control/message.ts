// What can be said to a conversation from elsewhere, and when it is refused.
import { UserError } from '../host/errors.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { ApprovalAnswer, ApprovalRequest } from '../journal/events.ts';

/** `approval` is the request as the sender saw it. */
export type AnswerMessage = { type: 'answer'; approval: ApprovalRequest; answer: ApprovalAnswer };

export type Message = { type: 'send'; text: string } | AnswerMessage | { type: 'pause' } | { type: 'resume' };

/** What the writer did with a message. */
export type Effect = 'steered' | 'started' | 'answered' | 'pausing' | 'resumed';

export const ANSWERS = ['yes', 'no', 'always'] as const;

/** The code of an error that passes by itself: the writer is starting or finishing. */
export const BUSY = 'busy';

const ASKED = ['callId', 'tool', 'subject', 'diff', 'description', 'reason', 'critical', 'scope'] as const;

export const isSameQuestion = (one: ApprovalRequest, other: ApprovalRequest): boolean =>
  ASKED.every((field) => one[field] === other[field]);

export function isMessage(value: unknown): value is Message {
  const message = value as Message | null | undefined;
  if (message?.type === 'send') return typeof message.text === 'string' && message.text.trim() !== '';
  if (message?.type !== 'answer') return message?.type === 'pause' || message?.type === 'resume';
  const { answer, feedback = '' } = message.answer ?? {};
  return Boolean(message.approval) && ANSWERS.includes(answer) && typeof feedback === 'string';
}

export function staleAnswer({ id, approval }: Readonly<Conversation>): UserError {
  const now = approval ? `Another one is open now: see \`devstation status ${id}\`.` : 'None is open now.';
  return new UserError('stale-approval', `That approval is no longer open, so this answer was not used. ${now}`);
}

/** The sender checks this early, and the writer again at the moment that counts. */
export function checkMessage(conversation: Readonly<Conversation>, message: Message): void {
  const { id, approval } = conversation;
  if (message.type === 'send' && approval) {
    throw new UserError(
      'approval-open',
      `Conversation ${id} waits for an approval, and text never answers one. Use \`devstation answer ${id} yes\` or \`no\`.`,
    );
  }
  if (message.type !== 'answer') return;
  if (!approval || approval.id !== message.approval.id || !isSameQuestion(approval, message.approval)) {
    throw staleAnswer(conversation);
  }
  if (message.answer.answer === 'always' && !approval.scope) {
    throw new UserError('usage', 'This action asks every time, so `always` is not on offer. Answer yes or no.');
  }
}

export const notRunning = (id: string): UserError =>
  new UserError('not-running', `Conversation ${id} is not running, so there is nothing to pause.`);
