// The body of a Chat Completions request, in each service's dialect.
import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { AssistantMessage, Message, ToolSpec, UserMessage } from '../../journal/messages.ts';
import type { Endpoint, Exchange } from '../endpoint.ts';
import { imageUrl, joinInputs, NO_REPLY } from '../history.ts';
import type { Provider } from '../presets.ts';

/** What a service wants back with a reply. `signatures` are Gemini's, one place for each call. */
export type ChatReplay = { reasoning_content?: string; reasoning_details?: object[]; signatures?: unknown[] };

const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

export function chatBody({ endpoint, request }: Exchange): ChatCompletionCreateParamsStreaming {
  const { model, dialect, rejectedFields } = endpoint;
  const capField = dialect === 'openai' || rejectedFields.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens';
  const asksForUsage = dialect !== 'mistral' && !rejectedFields.has('stream_options');
  const history = withImagesFromUser(request.messages);
  return {
    model,
    messages: [{ role: 'system', content: request.system }, ...wireMessages(history, dialect)],
    tools: functionTools(request.tools),
    stream: true,
    stream_options: asksForUsage ? { include_usage: true } : undefined,
    [capField]: request.maxOutput,
    ...effortFields(endpoint),
    // Claude caches only on request.
    ...(dialect === 'openrouter' && model.includes('anthropic/') && { cache_control: { type: 'ephemeral' } }),
  };
}

export const functionTools = (tools: ToolSpec[]): ChatCompletionFunctionTool[] | undefined =>
  tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined;

function effortFields({ dialect, effort }: Endpoint): object {
  if (!effort) return {};
  if (dialect === 'openrouter') return { reasoning: { effort } };
  if (dialect !== 'deepseek') return { reasoning_effort: effort };
  return effort === 'none'
    ? { thinking: { type: 'disabled' } }
    : { thinking: { type: 'enabled' }, reasoning_effort: effort };
}

/** A tool's result can only be text here, so its images follow the results as the user's. */
export function withImagesFromUser(messages: Message[]): Message[] {
  const moved: Message[] = [];
  let carried: UserMessage | undefined;
  for (const [index, message] of messages.entries()) {
    if (message.role === 'tool' && message.images?.length) {
      const images = [...(carried?.images ?? []), ...message.images];
      carried = { role: 'user', text: 'The images from the tool results above:', images };
    }
    if (message.role === 'tool') moved.push({ ...message, images: undefined });
    else moved.push(carried && message.role === 'user' ? joinInputs(carried, message) : message);
    const next = messages[index + 1]?.role;
    if (message.role !== 'tool') carried = undefined;
    else if (carried && next !== 'tool' && next !== 'user') moved.push(carried);
  }
  return moved;
}

function wireMessages(messages: Message[], dialect: Provider): ChatCompletionMessageParam[] {
  const wireId = dialect === 'mistral' ? createShortIds() : (id: string): string => id;
  return messages.flatMap((message, index): ChatCompletionMessageParam | ChatCompletionMessageParam[] => {
    if (message.role === 'tool') return { role: 'tool', tool_call_id: wireId(message.callId), content: message.text };
    if (message.role === 'assistant') return assistantMessage(message, dialect, wireId);
    const needsReplyFirst = dialect === 'mistral' && messages[index - 1]?.role === 'tool';
    return needsReplyFirst ? [{ role: 'assistant', content: NO_REPLY }, userMessage(message)] : userMessage(message);
  });
}

/** Mistral takes ids of exactly nine letters or digits. */
function createShortIds(): (id: string) => string {
  const numbers = new Map<string, number>();
  return (id) => {
    if (!numbers.has(id)) numbers.set(id, numbers.size);
    return `c${String(numbers.get(id)).padStart(8, '0')}`;
  };
}

function userMessage({ text, images }: UserMessage): ChatCompletionMessageParam {
  if (!images?.length) return { role: 'user', content: text };
  const pictures = images.map((image) => ({ type: 'image_url' as const, image_url: { url: imageUrl(image) } }));
  return { role: 'user', content: [{ type: 'text', text }, ...pictures] };
}

function assistantMessage(
  { text, calls, replay }: AssistantMessage,
  dialect: Provider,
  wireId: (id: string) => string,
): ChatCompletionMessageParam {
  const { signatures, ...reasoning } = (replay?.data ?? {}) as ChatReplay;
  const toolCalls = calls.map((call, index) => ({
    id: wireId(call.id),
    type: 'function' as const,
    function: { name: call.name, arguments: call.arguments },
    extra_content: signatures?.[index] ?? (dialect === 'gemini' && index === 0 ? UNSIGNED : undefined),
  }));
  return {
    role: 'assistant',
    content: text,
    tool_calls: calls.length > 0 ? toolCalls : undefined,
    ...(dialect === 'deepseek' && { reasoning_content: '' }),
    ...reasoning,
  };
}
