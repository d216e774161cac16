// Chat Completions, as OpenAI defined it and as other servers bend it.
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import type { CompletionUsage } from 'openai/resources/completions';
import { UserError } from '../../host/errors.ts';
import type { StopReason } from '../../journal/events.ts';
import type { ToolCall } from '../../journal/messages.ts';
import { type Draft, extended } from '../draft.ts';
import type { Exchange } from '../endpoint.ts';
import { refusalInStream } from '../failure.ts';
import { parseObject } from '../json.ts';
import type { LocalServer } from '../local-servers.ts';
import { presetOf } from '../presets.ts';
import type { Tokens } from '../price.ts';
import { createSifter } from '../sifter.ts';
import { streamEvents } from '../transport.ts';
import { type ChatReplay, chatBody } from './chat-request.ts';

type Part = { text?: string; thinking?: Part[] };
type Detail = { type?: string; index?: number; text?: string; summary?: string };
type CallPiece = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };
type Delta = {
  content?: string | Part[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallPiece[] | null;
};
type ChatUsage = CompletionUsage & {
  prompt_cache_hit_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
};
type Chunk = {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: ChatUsage | null;
  system_fingerprint?: string;
};

const STOPS: Record<string, StopReason> = { length: 'length', model_length: 'length', content_filter: 'refusal' };
// No tokenizer packs text this tightly, so a count below it means that input was dropped.
const MOST_CHARACTERS_PER_TOKEN = 7;

export async function send(exchange: Exchange): Promise<void> {
  const { endpoint, request, draft, signal } = exchange;
  // A maker's own service parses its models' calls, so markup in their text is only text.
  const sifter = createSifter(draft, presetOf(endpoint.dialect).family ? [] : request.tools);
  const calls = createCallReader(draft);
  const details: Detail[] = [];
  let server = (endpoint.provider === 'lmstudio' ? 'lmstudio' : undefined) as LocalServer | undefined;
  let sendsReasoningContent = false as boolean;
  // Sifting and showing cost by the piece, so the deltas of one read go on as one.
  let unsifted = '';
  function sift(): void {
    sifter.push(unsifted);
    unsifted = '';
  }

  await streamEvents<Chunk>(exchange, {
    url: `${endpoint.baseUrl}/chat/completions`,
    body: chatBody(exchange),
    onResponse({ headers }) {
      if (headers.get('server') === 'llama.cpp') server = 'llama.cpp';
    },
    onEvent({ choices, usage, system_fingerprint }) {
      if (system_fingerprint === 'fp_ollama') server = 'ollama';
      if (usage) draft.tokens = tokensOf(usage, endpoint.dialect === 'openrouter');
      const { delta, message, finish_reason: finish, error } = choices?.[0] ?? {};
      if (error || finish === 'error' || finish === 'insufficient_system_resource')
        throw refusalInStream(error ?? finish);
      const fields = delta ?? message ?? {};
      sendsReasoningContent ||= Boolean(fields.reasoning_content);
      draft.think(fields.reasoning_content || fields.reasoning || '');
      unsifted += textOf(fields.content || fields.refusal || '', draft);
      if (fields.tool_calls) sift();
      for (const detail of fields.reasoning_details ?? []) mergeDetail(details, detail);
      for (const piece of fields.tool_calls ?? []) calls.read(piece);
      if (finish) draft.stop = STOPS[finish] ?? 'end';
    },
    afterRead: sift,
  });
  sifter.finish();

  // Reasoning goes back in the field that it came in. A server that uses `reasoning` alone may refuse it.
  const replay: ChatReplay = {
    ...(sendsReasoningContent && { reasoning_content: draft.reasoning }),
    ...(details.length > 0 && { reasoning_details: details }),
    ...(calls.signatures.length > 0 && { signatures: calls.signatures }),
  };
  if (Object.keys(replay).length > 0) draft.replay = replay;

  if (!server) return;
  endpoint.inspection ??= (await import('../local-servers.ts')).inspect(server, endpoint, signal);
  await endpoint.inspection;
  if (server === 'ollama') refuseDroppedInput(exchange);
}

/** Mistral sends a list of parts, with its thinking among them. */
function textOf(content: string | Part[], draft: Draft): string {
  if (typeof content === 'string') return content;
  for (const thought of content.flatMap((part) => part.thinking ?? [])) draft.think(thought.text ?? '');
  return content.map((part) => part.text ?? '').join('');
}

/** OpenRouter streams a block of reasoning in pieces and wants it back whole. */
function mergeDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const continues = last && last.type === piece.type && last.index === piece.index;
  if (!continues || piece.type === 'reasoning.encrypted') return void details.push(piece);
  const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  const filled = Object.entries(piece).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(filled), { [field]: (last[field] ?? '') + (piece[field] ?? '') });
}

/** Servers leave out `index`, repeat it or leave out `id`, so a new call is told by what changes. */
function createCallReader(draft: Draft): { read(piece: CallPiece): void; signatures: unknown[] } {
  const byIndex = new Map<number | undefined, ToolCall>();
  const signatures: unknown[] = [];

  function continued({ index, id, function: part }: CallPiece): ToolCall | undefined {
    const call = index === undefined && id ? draft.calls.findLast((known) => known.id === id) : byIndex.get(index);
    if (!call?.name || !part?.name) return call;
    if (part.name !== call.name || (id && call.id && id !== call.id)) return undefined;
    // Some servers repeat the name in every piece, so only a call that is already whole is over.
    const isRestated = Boolean(id) && !part.arguments;
    return !isRestated && call.arguments.trimEnd().endsWith('}') && parseObject(call.arguments) ? undefined : call;
  }

  return {
    signatures,
    read(piece) {
      const { name, arguments: args } = piece.function ?? {};
      const call = continued(piece) ?? draft.startCall(name ?? '', piece.id ?? '');
      byIndex.set(piece.index, call);
      call.name ||= name ?? '';
      call.arguments = extended(call.arguments, args && typeof args === 'object' ? JSON.stringify(args) : (args ?? ''));
      if (piece.extra_content) signatures[draft.calls.indexOf(call)] = piece.extra_content;
    },
  };
}

function tokensOf(usage: ChatUsage, billsInDollars: boolean): Tokens {
  const { prompt_tokens: input = 0, completion_tokens: output = 0, total_tokens: total = 0, cost } = usage;
  const upstream = (usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0;
  return {
    input,
    cached: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    written: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    // Gemini counts thinking only in the total.
    output: Math.max(output, total - input),
    billed: billsInDollars && typeof cost === 'number' ? cost + upstream : undefined,
  };
}

/** For an Ollama whose own API a gateway hides. */
function refuseDroppedInput({ request, draft }: Exchange): void {
  const sent = request.messages.reduce((sum, { text }) => sum + text.replace(/\W{2,}/g, ' ').length, 0);
  if (!draft.tokens || draft.tokens.input * MOST_CHARACTERS_PER_TOKEN >= sent) return;
  throw new UserError(
    'provider',
    `Ollama read only ${draft.tokens.input} tokens of the conversation and dropped the rest. Restart it with ` +
      'OLLAMA_CONTEXT_LENGTH=32768 or more, then resume.',
  );
}
