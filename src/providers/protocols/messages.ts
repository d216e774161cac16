// Anthropic Messages. The SDK lends its types only: loading it takes longer than the rest of start-up.
import type {
  ContentBlockParam,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import type { StopReason } from '../../journal/events.ts';
import type { ToolCall } from '../../journal/messages.ts';
import { type Draft, extended } from '../draft.ts';
import type { Exchange } from '../endpoint.ts';
import { Transient } from '../failure.ts';
import type { Tokens } from '../price.ts';
import { streamEvents } from '../transport.ts';
import { messagesBody } from './messages-request.ts';

const STOPS: Record<string, StopReason> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refusal',
  pause_turn: 'pause',
};

type Counts = Partial<MessageDeltaUsage>;

export async function send(exchange: Exchange): Promise<void> {
  const { endpoint, draft } = exchange;
  const blocks = new Map<number, ContentBlockParam>();
  const calls = new Map<number, ToolCall>();

  await streamEvents<RawMessageStreamEvent>(exchange, {
    url: `${endpoint.baseUrl}/messages`,
    body: messagesBody(exchange),
    onEvent(event) {
      switch (event.type) {
        case 'message_start':
          draft.tokens = tokensOf(event.message.usage);
          return;
        case 'content_block_start': {
          const block = event.content_block;
          blocks.set(event.index, block as ContentBlockParam);
          if (block.type === 'text') draft.say(block.text);
          if (block.type === 'tool_use') calls.set(event.index, draft.startCall(block.name, block.id));
          return;
        }
        case 'content_block_delta':
          return extend(event.delta, draft, blocks.get(event.index), calls.get(event.index));
        case 'content_block_stop': {
          // Some compatible servers send a call's input whole, at its start.
          const [block, call] = [blocks.get(event.index), calls.get(event.index)];
          if (call && block?.type === 'tool_use') call.arguments ||= JSON.stringify(block.input ?? {});
          return;
        }
        case 'message_delta': {
          draft.tokens = tokensOf(event.usage, draft.tokens);
          const reason: string | null = event.delta.stop_reason;
          if (reason === 'schema_enforcement_failed') throw new Transient('The reply did not fit the schema of a tool');
          if (reason) draft.stop = STOPS[reason] ?? 'end';
          return;
        }
        case 'message_stop':
          draft.stop ??= 'end';
          return;
        default:
          return false;
      }
    },
  });
  draft.replay = replayOf([...blocks.values()]);
}

function extend(delta: RawContentBlockDelta, draft: Draft, block?: ContentBlockParam, call?: ToolCall): void {
  if (delta.type === 'input_json_delta' && call) call.arguments = extended(call.arguments, delta.partial_json);
  if (delta.type === 'text_delta' && block?.type === 'text') {
    block.text += delta.text;
    draft.say(delta.text);
  }
  if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
    block.thinking += delta.thinking;
    draft.think(delta.thinking);
  }
  if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
}

const isThinking = (block: { type: string }): boolean => block.type.endsWith('thinking');

/** The blocks in their order, with only the places of the calls. A reply without thinking needs no replay. */
function replayOf(blocks: ContentBlockParam[]): object[] | undefined {
  const kept = blocks.flatMap((block): { type: string; text?: string }[] => {
    if (block.type === 'tool_use') return [{ type: block.type }];
    if (block.type === 'text') return block.text.trim() ? [{ type: block.type, text: block.text }] : [];
    return block.type === 'thinking' && !block.signature ? [] : [block];
  });
  // A message may not end in thinking.
  const replay = kept.slice(0, kept.findLastIndex((block) => !isThinking(block)) + 1);
  return replay.some(isThinking) ? replay : undefined;
}

/** Counts are running totals, any may be missing, and `input_tokens` leaves the cache out. */
function tokensOf(counts: Counts = {}, before: Tokens = { input: 0, cached: 0, written: 0, output: 0 }): Tokens {
  const cached = counts.cache_read_input_tokens || before.cached;
  const written = counts.cache_creation_input_tokens || before.written;
  const fresh = counts.input_tokens || before.input - before.cached - before.written;
  return { input: fresh + cached + written, cached, written, output: counts.output_tokens || before.output };
}
