import type { Effort } from '../host/settings-schema.ts';
import type { Replay } from '../journal/messages.ts';
import type { Address } from './address.ts';
import type { ModelFacts } from './catalogue.ts';
import type { Draft } from './draft.ts';
import type { ModelRequest } from './model.ts';
import type { Protocol } from './presets.ts';

export type Patience = { attempts: number; longestWaitMs: number };

export const PATIENCE = {
  full: { attempts: 8, longestWaitMs: 300_000 },
  /** While a fallback model stands ready, or a person waits for a check. */
  short: { attempts: 3, longestWaitMs: 15_000 },
} satisfies Record<string, Patience>;

const OUTPUT_TOKENS = { unknown: 32_000, most: 64_000 };

/** In tokens. Some servers count the cap against the window, so it must leave room for the conversation. */
export function longestReply({ maxOutput = OUTPUT_TOKENS.unknown, contextWindow = 1e9 }: ModelFacts): number {
  return Math.min(maxOutput, OUTPUT_TOKENS.most, Math.ceil(contextWindow / 4));
}

/** One model at one address, and what its answers have taught us so far. */
export type Endpoint = Address & {
  model: string;
  protocol: Protocol;
  facts: ModelFacts;
  effort?: Effort;
  idleMs: number;
  patience: Patience;
  /** Until the server has answered once, a failed connection means a wrong address rather than a passing fault. */
  hasAnswered?: boolean;
  /** A local server's questions about itself, asked once. */
  inspection?: Promise<void>;
  rejectedFields: Set<string>;
  /** By their data. */
  refusedImages: Set<string>;
  staleReplays: WeakSet<Replay>;
};

/** One attempt at a request. Its messages have been through `tidyHistory`. */
export type Exchange = { endpoint: Endpoint; request: ModelRequest; draft: Draft; signal: AbortSignal };
