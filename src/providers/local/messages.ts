// What devstation and the engine's process say to each other.
import type { Message, ToolSpec } from '../../journal/messages.ts';

export type Load = { type: 'load'; path: string; contextWindow?: number };
export type Generate = {
  type: 'generate';
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  maxOutput?: number;
  thoughtTokens?: number;
};
export type Order = Load | Generate | { type: 'stop' };

export type Piece = { type: 'text' | 'thought'; text: string } | { type: 'call'; name: string };

export type Loaded = { type: 'loaded'; contextWindow: number };
export type Generated = {
  type: 'generated';
  /** Of the calls that were finished, in order. */
  arguments: string[];
  wasCut: boolean;
  replay?: unknown;
  tokens: { input: number; cached: number; output: number };
};
export type Failed = { type: 'failed'; kind: 'engine' | 'damaged' | 'memory' | 'overflow' | 'other'; cause: string };

/** Every order but `stop` ends with one of these. */
export type Outcome = Loaded | Generated | Failed;
export type Report = Piece | Outcome;
