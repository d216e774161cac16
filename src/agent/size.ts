// Token counts without a tokenizer: the provider's last count, plus an estimate for what came after it.
import type { Conversation } from '../journal/conversation.ts';
import type { Message } from '../journal/messages.ts';
import type { Model } from '../providers/model.ts';

/** Prose has about 4 bytes a token and code 3.3, so this errs on the large side. */
export const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;
const MESSAGE_TOKENS = 6;
const LARGEST_OUTPUT = 40_000;

export const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export function messageTokens(message: Message): number {
  const rest =
    message.role === 'assistant'
      ? message.calls.reduce((sum, call) => sum + textTokens(call.arguments) + MESSAGE_TOKENS, 0)
      : (message.images?.length ?? 0) * IMAGE_TOKENS;
  return MESSAGE_TOKENS + textTokens(message.text) + rest;
}

export const messagesTokens = (messages: Message[]): number =>
  messages.reduce((sum, each) => sum + messageTokens(each), 0);

export const fixedTokens = ({ context }: Pick<Conversation, 'context'>): number =>
  context ? textTokens(context.system) + textTokens(JSON.stringify(context.tools)) : 0;

/** The size of the next request. `guessed` is the part that no provider has counted. */
export function requestTokens(conversation: Readonly<Conversation>): { total: number; guessed: number } {
  const { contextTokens, countedMessages, messages } = conversation;
  const guessed = messagesTokens(messages.slice(countedMessages)) + (contextTokens ? 0 : fixedTokens(conversation));
  return { total: contextTokens + guessed, guessed };
}

/** The most characters for one tool result: a sixth of the window at most. */
export const outputLimitOf = ({ contextWindow = Number.POSITIVE_INFINITY }: Model): number =>
  Math.min(LARGEST_OUTPUT, Math.floor((contextWindow * BYTES_PER_TOKEN) / 6));
