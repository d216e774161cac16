// The body of an Anthropic Messages request.
import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  TextBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import type { AssistantMessage, Image, Message, ToolMessage, UserMessage } from '../../journal/messages.ts';
import type { Endpoint, Exchange } from '../endpoint.ts';
import { fillPlaces } from '../history.ts';
import { makerOf } from '../presets.ts';

type Turn = { role: 'user' | 'assistant'; content: ContentBlockParam[] };

const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;
const SMALLEST_BUDGET = 1024;
const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };

export function messagesBody({ endpoint, request }: Exchange): MessageCreateParamsStreaming {
  const cap = request.maxOutput as number;
  // Otherwise Claude sends nothing until an argument is whole, and a long file would pass for silence.
  const isEager = makerOf(endpoint.model) === 'anthropic' && !endpoint.rejectedFields.has('eager_input_streaming');
  return {
    model: endpoint.model,
    system: request.system ? [{ type: 'text', text: request.system, ...CACHE_MARK }] : undefined,
    tools: request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters as Tool.InputSchema,
      eager_input_streaming: isEager || undefined,
    })),
    messages: markForCache(turnsOf(request.messages)),
    max_tokens: cap,
    stream: true,
    ...thinkingFields(endpoint, cap),
  };
}

function thinkingFields(
  { facts, effort, model }: Endpoint,
  cap: number,
): Partial<MessageCreateParamsStreaming> | undefined {
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  if (facts.thinkingBudget) {
    const budget_tokens = effort ? Math.min(BUDGETS[effort], Math.floor(cap / 2)) : 0;
    return budget_tokens >= SMALLEST_BUDGET ? { thinking: { type: 'enabled', budget_tokens } } : undefined;
  }
  // Other makers' models behind this protocol may not know adaptive thinking.
  if (!effort && !facts.efforts && !/^claude-[a-z]+-[5-9]/.test(model)) return undefined;
  return {
    thinking: { type: 'adaptive', display: 'summarized' },
    output_config: effort && { effort: effort === 'minimal' ? 'low' : effort },
  };
}

/** Results and the user text after them make one turn. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') {
      turns.push({ role: 'assistant', content: replyBlocks(message) });
      continue;
    }
    if (turns.at(-1)?.role !== 'user') turns.push({ role: 'user', content: [] });
    turns.at(-1)?.content.push(...(message.role === 'user' ? inputBlocks(message) : [resultBlock(message)]));
  }
  return turns;
}

/** Marks where the previous request ended too, since a mark looks back only 20 blocks for a cached prefix. */
function markForCache(turns: Turn[]): Turn[] {
  for (const turn of [turns.at(-1), turns.at(-3)]) Object.assign(turn?.content.at(-1) ?? {}, CACHE_MARK);
  return turns;
}

const imageBlock = ({ mediaType, data }: Image): ImageBlockParam => ({
  type: 'image',
  source: { type: 'base64', media_type: mediaType as 'image/png', data },
});

function inputBlocks({ text, images = [] }: UserMessage | ToolMessage): (TextBlockParam | ImageBlockParam)[] {
  return [{ type: 'text', text }, ...images.map(imageBlock)];
}

function resultBlock(message: ToolMessage): ContentBlockParam {
  const { callId, text, images, isError } = message;
  const content = images?.length && !isError ? inputBlocks(message) : text;
  return { type: 'tool_result', tool_use_id: callId, content, is_error: isError || undefined };
}

function replyBlocks({ text, calls, replay }: AssistantMessage): ContentBlockParam[] {
  const uses = calls.map(({ id, name, arguments: json }) => ({
    type: 'tool_use' as const,
    id,
    name,
    input: JSON.parse(json),
  }));
  return fillPlaces((replay?.data ?? (text ? [{ type: 'text', text }] : [])) as ContentBlockParam[], uses);
}
