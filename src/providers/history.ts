// Makes any stored conversation one that every provider accepts. The result for old messages never changes as new
// ones arrive, because caches and thinking signatures depend on that.
import type { AssistantMessage, Image, Message, ToolCall, ToolMessage, UserMessage } from '../journal/messages.ts';
import type { Endpoint } from './endpoint.ts';
import { parseObject } from './json.ts';

export const NO_REPLY = '(no reply)';
const IMAGE_LEFT_OUT = '[An image was left out because the model did not accept it.]';
const CONTINUE: UserMessage = { role: 'user', text: 'Continue.' };

export const imageUrl = ({ mediaType, data }: Image): string => `data:${mediaType};base64,${data}`;

export const imagesIn = (messages: Message[]): Image[] =>
  messages.flatMap((message) => (message.role === 'assistant' ? [] : (message.images ?? [])));

/** Roles alternate, no text is blank, arguments are JSON objects, and any replay left is this model's own. */
export function tidyHistory(messages: Message[], endpoint: Endpoint): Message[] {
  const tidy: Message[] = [];
  for (const message of messages) {
    const previous = tidy.at(-1);
    if (message.role === 'assistant') {
      if (!previous || previous.role === 'assistant') tidy.push(CONTINUE);
      tidy.push(tidyReply(message, endpoint));
    } else if (message.role === 'user' && previous?.role === 'user') {
      tidy[tidy.length - 1] = joinInputs(previous, tidyInput(message, endpoint));
    } else tidy.push(tidyInput(message, endpoint));
  }
  if (tidy.at(-1)?.role === 'assistant') tidy.push(CONTINUE);
  return tidy;
}

export function joinInputs(first: UserMessage, second: UserMessage): UserMessage {
  return { role: 'user', text: `${first.text}\n\n${second.text}`, images: imagesIn([first, second]) };
}

function tidyInput<Input extends UserMessage | ToolMessage>(message: Input, endpoint: Endpoint): Input {
  const text = /\S/.test(message.text) ? message.text : '(empty)';
  const images = message.images?.filter(({ data }) => !endpoint.facts.textOnly && !endpoint.refusedImages.has(data));
  return { ...message, images, text: images?.length === message.images?.length ? text : `${text}\n${IMAGE_LEFT_OUT}` };
}

function tidyReply({ text, calls, replay }: AssistantMessage, endpoint: Endpoint): AssistantMessage {
  const hasText = /\S/.test(text);
  if (!hasText && calls.length === 0) return { role: 'assistant', text: NO_REPLY, calls };
  const isOwn = replay?.provider === endpoint.provider && replay.model === endpoint.model;
  return {
    role: 'assistant',
    text: hasText ? text : '',
    calls: calls.map(tidyCall),
    replay: isOwn && !endpoint.staleReplays.has(replay) ? replay : undefined,
  };
}

// Every request carries every earlier call, so each is checked only once.
const tidyCalls = new WeakMap<ToolCall, ToolCall>();

function tidyCall(call: ToolCall): ToolCall {
  const tidy = tidyCalls.get(call) ?? {
    id: call.id,
    name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
    arguments: parseObject(call.arguments) ? call.arguments : '{}',
  };
  tidyCalls.set(call, tidy);
  return tidy;
}

/** A replay holds only the places of its calls, so that the journal has each once. This puts the calls back. */
export function fillPlaces<Item extends { type?: string | null }>(recorded: Item[], calls: NoInfer<Item>[]): Item[] {
  const unplaced = [...calls];
  const placed = recorded.flatMap((item) =>
    item.type && item.type === calls[0]?.type ? unplaced.splice(0, 1).map((call) => ({ ...item, ...call })) : [item],
  );
  return [...placed, ...unplaced];
}
