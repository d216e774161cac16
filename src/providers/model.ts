import type { Effort } from '../host/settings-schema.ts';
import type { EventBody, LiveEvent, Reply } from '../journal/events.ts';
import type { Message, ToolSpec } from '../journal/messages.ts';

export type ModelRequest = {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  /** Stable for a conversation. */
  cacheKey: string;
  /** At most `Model.maxOutput`; lower when the budget or the window leaves less. Undefined: the model's default. */
  maxOutput?: number;
};

export type StreamEvent =
  | Extract<LiveEvent, { type: 'text.delta' | 'reasoning.delta' | 'call.started' }>
  | Extract<EventBody, { type: 'request.retry' }>;

export type Model = {
  provider: string;
  name: string;
  /** Undefined while unknown. It may be learnt from a local server or from a refusal. */
  readonly contextWindow?: number;
  readonly maxOutput: number;
  /** The reasoning level that requests ask for. Undefined: the model's own default. */
  readonly effort?: Effort;
  /** The levels that the model has. Undefined when unknown. */
  readonly efforts?: Effort[];
  editTool: 'edit' | 'apply_patch';
  /** The most that a request of this size could cost in dollars, or null when the price is unknown. */
  costCeiling(inputTokens: number, outputTokens: number): number | null;
  /**
   * Streams one reply, with retries. On abort it resolves with the text so far, no calls and `stop: 'interrupted'`.
   * Throws a UserError: `auth`, `blocked`, `context-overflow` or `provider`.
   */
  complete(request: ModelRequest, signal: AbortSignal, onEvent: (event: StreamEvent) => void): Promise<Reply>;
};
