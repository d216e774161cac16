import type { Workspace } from '../host/paths.ts';
import type { Settings } from '../host/settings-schema.ts';
import type { AgentEvent, ApprovalAnswer, ApprovalRequest, EventBody, Mode, UserInput } from '../journal/events.ts';
import type { Conversation } from '../journal/fold.ts';
import type { Receipt } from '../journal/receipt.ts';

/** Resolves with undefined when the user backs out, which stops the turn. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<ApprovalAnswer | undefined>;

export type AgentOptions = {
  workspace: Workspace;
  settings: Settings;
  front: 'run' | 'session';
  /** The conversation to continue. Throws `locked` when another process writes it. Default: a new one. */
  id?: string;
  /** Default: plan mode if the conversation was left in it, else normal. */
  mode?: Mode;
  /** Chosen by the user for this conversation. */
  model?: string;
  /** Without one, a turn that needs an approval ends as `needs-approval`. */
  approver?: Approver;
};

/** The one writer of a conversation. Nothing is stored until the first turn. */
export type Agent = {
  readonly conversation: Readonly<Conversation>;
  /** Listeners run after `conversation` has taken the event in. Returns the way to stop listening. */
  subscribe(listener: (event: AgentEvent) => void): () => void;
  /** Without input it carries on where the conversation stopped. Failures end the turn and are in the receipt. */
  runTurn(input: UserInput | undefined, signal: AbortSignal): Promise<Receipt>;
  /** Adds a message to the running turn, before its next request. */
  steer(input: UserInput): void;
  /** Takes effect at once, also in the middle of a turn. */
  setMode(mode: Mode): void;
  /** Resolves the model, or switches to `name`, and records it. Throws `auth` when none is set up. */
  useModel(name?: string): Promise<void>;
  /** Loads what the first turn needs, for a front end with time to spare. */
  warmUp(): Promise<void>;
  record(event: EventBody): void;
  /** Ends background commands and releases the conversation. */
  close(): Promise<void>;
};

export declare function openAgent(options: AgentOptions): Promise<Agent>;
