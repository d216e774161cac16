// The conversation in a form that belongs to no provider.

/** `data` is base64. */
export type Image = { mediaType: string; data: string };

export type ToolSpec = { name: string; description: string; parameters: Record<string, unknown> };

export type ToolCall = {
  /** Unique in the conversation. */
  id: string;
  name: string;
  /** JSON text as the model wrote it, which may be invalid. */
  arguments: string;
  /** Cut off by the output limit. Never run. */
  truncated?: true;
};

/** A provider's opaque record of a reply (signed thinking, encrypted reasoning), sent back to that model only. */
export type Replay = { provider: string; model: string; data: unknown };

export type UserMessage = { role: 'user'; text: string; images?: Image[] };
export type AssistantMessage = { role: 'assistant'; text: string; calls: ToolCall[]; replay?: Replay };
export type ToolMessage = { role: 'tool'; callId: string; text: string; isError?: boolean; images?: Image[] };

/** Every call's result directly follows its assistant message, in call order. User messages may repeat. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

export type Usage = {
  /** Includes `cached`. */
  input: number;
  cached: number;
  output: number;
  /** Null when the price is unknown. */
  costUsd: number | null;
};
