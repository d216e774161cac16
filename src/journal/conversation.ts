import type {
  ApprovalRequest,
  FileChange,
  Mode,
  ModelInUse,
  Outcome,
  PlanItem,
  Proposal,
  UserInput,
  WorktreeFacts,
} from './events.ts';
import type { Message, ToolCall, ToolSpec, Usage } from './messages.ts';
import { NO_USAGE } from './usage.ts';

export type CommandRun = { command: string; exitCode: number | null; afterLastEdit: boolean };

export type Turn = {
  number: number;
  front: 'run' | 'session';
  startedAt: string;
  /** Undefined while the turn runs, and after a crash. */
  outcome?: Outcome;
  error?: { message: string; code: string };
  /** What the user asked for in this turn and in the turns that it continues. */
  requests: UserInput[];
  answer: string;
  /** The answer so far stopped at the output limit. */
  answerIsCut: boolean;
  steps: number;
  files: Map<string, FileChange>;
  /** Changed by the turns that this one continues. */
  earlierFiles: FileChange[];
  commands: CommandRun[];
  usage: Usage;
  /** Used before a pause or a saved approval. It still counts against the limits. */
  carried: { steps: number; usd: number };
};

/** What the model knows. A rewind puts all of it back together. */
export type History = {
  /** The next request's messages, once `pending` is empty. Only ever appended to or replaced whole. */
  messages: Message[];
  plan: PlanItem[];
  /** The model was last told that plan mode is on. */
  toldPlanning: boolean;
  /** Size of the last request and its reply, as the provider counted it; 0 when unknown. */
  contextTokens: number;
  /** How many messages `contextTokens` covers. */
  countedMessages: number;
};

export type HistoryMark = History & { length: number; context: Conversation['context'] };

/** Everything that the journal says, as of its last event. */
export type Conversation = History & {
  id: string;
  title: string;
  createdAt: string;
  updatedAt: string;
  archived: boolean;
  worktree?: WorktreeFacts;
  /** The model has finished all that the user has said. */
  isAnswered?: boolean;
  /** Until the user's next message. */
  proposal?: Proposal;
  mode: Mode;
  model?: ModelInUse;
  context?: { system: string; tools: ToolSpec[] };
  /** Calls of the last reply that have no result yet. */
  pending: { call: ToolCall; started?: { subject: string; writes?: string[] } }[];
  /** Messages that must wait until every pending call has its result. */
  held: Message[];
  approval?: ApprovalRequest & { askedAt: string };
  /** Absolute path to the fingerprint of the file as the model last knew it. */
  seen: Map<string, string>;
  changedFiles: Set<string>;
  /** Hosts that the user or a search result named. */
  hosts: Set<string>;
  /** The latest turn. */
  turn?: Turn;
  usage: Usage;
  /** The history as each recent turn found it, by turn number. */
  marks: Map<number, HistoryMark>;
  /** The histories that rewinds since the last turn replaced. */
  rewinds: HistoryMark[];
};

export function emptyConversation(id: string): Conversation {
  return {
    id,
    title: '',
    createdAt: '',
    updatedAt: '',
    archived: false,
    mode: 'normal',
    messages: [],
    plan: [],
    toldPlanning: false,
    contextTokens: 0,
    countedMessages: 0,
    pending: [],
    held: [],
    seen: new Map(),
    changedFiles: new Set(),
    hosts: new Set(),
    usage: NO_USAGE,
    marks: new Map(),
    rewinds: [],
  };
}
