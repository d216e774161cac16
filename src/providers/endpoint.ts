import type { Effort } from '../host/settings-schema.ts';
import type { Replay } from '../journal/messages.ts';
import type { Address } from './address.ts';
import type { ModelFacts } from './catalogue.ts';
import type { Draft } from './draft.ts';
import type { ModelRequest } from './model.ts';
import type { Protocol } from './presets.ts';

/** One model at one address, and what its answers have taught us so far. */
export type Endpoint = Address & {
  model: string;
  protocol: Protocol;
  facts: ModelFacts;
  effort?: Effort;
  idleMs: number;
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
