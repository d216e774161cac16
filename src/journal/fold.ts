import type { ApprovalRequest, FileChange, Mode, Outcome, PlanItem } from './events.ts';
import type { Message, ToolCall, ToolSpec, Usage } from './messages.ts';

export type CommandRun = { command: string; exitCode: number | null; afterLastEdit: boolean };

export type Turn = {
  number: number;
  front: 'run' | 'session';
  startedAt: string;
  /** Undefined while the turn runs, and after a crash. */
  outcome?: Outcome;
  error?: { message: string; code: string };
  answer: string;
  steps: number;
  files: Map<string, FileChange>;
  commands: CommandRun[];
  usage: Usage;
};

/** Everything that the journal says, as of its last event. */
export type Conversation = {
  id: string;
  title: string;
  createdAt: string;
  updatedAt: string;
  archived: boolean;
  mode: Mode;
  model?: { provider: string; model: string; contextWindow?: number; chosen?: boolean };
  context?: { system: string; tools: ToolSpec[] };
  /** The next request's messages, once `pending` is empty. */
  messages: Message[];
  /** Calls of the last reply that have no result yet. */
  pending: { call: ToolCall; started?: { subject: string } }[];
  approval?: ApprovalRequest;
  plan: PlanItem[];
  /** Absolute path to the fingerprint of the file as the model last knew it. */
  seen: Map<string, string>;
  /** The latest turn. */
  turn?: Turn;
  usage: Usage;
  /** Size of the last request and its reply, as the provider counted it; 0 when unknown. */
  contextTokens: number;
};
