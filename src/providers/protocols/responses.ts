// OpenAI Responses, with nothing stored at OpenAI: each request replays the encrypted reasoning.
import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import type { AssistantMessage, Message, ToolCall, ToolMessage, UserMessage } from '../../journal/messages.ts';
import { type Draft, extended } from '../draft.ts';
import type { Exchange } from '../endpoint.ts';
import { refusalInStream } from '../failure.ts';
import { fillPlaces, imageUrl } from '../history.ts';
import { streamEvents } from '../transport.ts';

const SMALLEST_CAP = 16;

export async function send(exchange: Exchange): Promise<void> {
  const { endpoint, draft } = exchange;
  const calls = new Map<number, ToolCall>();
  const items: ResponseOutputItem[] = [];

  function readCall(index: number, item: ResponseOutputItem): void {
    if (item.type !== 'function_call') return;
    const call = calls.get(index) ?? draft.startCall(item.name, item.call_id);
    calls.set(index, call);
    call.arguments = item.arguments || call.arguments;
  }

  await streamEvents<ResponseStreamEvent>(exchange, {
    url: `${endpoint.baseUrl}/responses`,
    body: responsesBody(exchange),
    onEvent(event) {
      switch (event.type) {
        case 'response.output_text.delta':
        case 'response.refusal.delta':
          return draft.say(event.delta);
        case 'response.reasoning_summary_text.delta':
        case 'response.reasoning_text.delta':
          return draft.think(event.delta);
        case 'response.reasoning_summary_part.added':
          return draft.think(draft.reasoning && '\n\n');
        case 'response.output_item.added':
          if (event.item.type === 'message') draft.say(draft.text && '\n\n');
          return readCall(event.output_index, event.item);
        case 'response.function_call_arguments.delta': {
          const call = calls.get(event.output_index);
          if (call) call.arguments = extended(call.arguments, event.delta);
          return;
        }
        case 'response.output_item.done':
          // Only now is a reasoning item's encrypted content whole.
          items.push(event.item);
          return readCall(event.output_index, event.item);
        case 'response.completed':
        case 'response.incomplete':
          return finish(event.response, items, draft);
        case 'response.failed':
          throw refusalInStream(event.response.error);
        case 'error':
          throw refusalInStream(event);
        default:
          return (event.type as string) !== 'keepalive';
      }
    },
  });
}

function finish({ usage, incomplete_details: cut }: Response, items: ResponseOutputItem[], draft: Draft): void {
  draft.stop = !cut ? 'end' : cut.reason === 'content_filter' ? 'refusal' : 'length';
  if (usage) {
    const { cached_tokens: cached = 0, cache_write_tokens: written = 0 } = usage.input_tokens_details ?? {};
    draft.tokens = { input: usage.input_tokens, cached, written, output: usage.output_tokens };
  }
  // Reasoning is refused without its content, or without the item that followed it.
  const isWhole = items.every((item) => item.type !== 'reasoning' || item.encrypted_content);
  if (cut || !isWhole || items.length === 0 || items.at(-1)?.type === 'reasoning') return;
  draft.replay = items.map((item) => (item.type === 'function_call' ? placeOf(item) : item));
}

/** The rest of the item goes back as it came: without its `status`, OpenAI drops the reasoning that follows it. */
const placeOf = ({ name, arguments: json, call_id, ...place }: ResponseFunctionToolCall): object => place;

function responsesBody({ endpoint, request }: Exchange): ResponseCreateParamsStreaming {
  const { model, effort, facts, rejectedFields } = endpoint;
  const reasons = Boolean(effort ?? facts.efforts);
  return {
    model,
    instructions: request.system,
    input: request.messages.flatMap(inputItems),
    tools: request.tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
    stream: true,
    store: false,
    prompt_cache_key: request.cacheKey.slice(0, 64),
    max_output_tokens: request.maxOutput && Math.max(SMALLEST_CAP, request.maxOutput),
    ...(reasons && {
      reasoning: { effort, summary: rejectedFields.has('reasoning.summary') ? undefined : 'auto' },
      include: ['reasoning.encrypted_content'],
    }),
  };
}

function inputItems(message: Message): ResponseInputItem[] {
  if (message.role === 'assistant') return replyItems(message);
  if (message.role === 'user') return [{ role: 'user', content: contentOf(message) }];
  return [{ type: 'function_call_output', call_id: message.callId, output: contentOf(message) }];
}

function contentOf({ text, images }: UserMessage | ToolMessage): string | ResponseInputContent[] {
  if (!images?.length) return text;
  const pictures = images.map(
    (image) => ({ type: 'input_image', detail: 'auto', image_url: imageUrl(image) }) as const,
  );
  return [{ type: 'input_text', text }, ...pictures];
}

function replyItems({ text, calls, replay }: AssistantMessage): ResponseInputItem[] {
  const recorded = (replay?.data ?? (text ? [{ role: 'assistant', content: text }] : [])) as ResponseInputItem[];
  const items = calls.map(({ id, ...call }) => ({ type: 'function_call' as const, call_id: id, ...call }));
  return fillPlaces(recorded, items);
}
