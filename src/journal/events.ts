import type { Effort } from '../host/effort.ts';
import type { Image, Replay, ToolCall, ToolSpec, Usage } from './messages.ts';

export const JOURNAL_FORMAT = 1;

export type Mode = 'normal' | 'auto' | 'plan';

export type Outcome =
  'done' | 'error' | 'auth' | 'limit' | 'check-failed' | 'needs-approval' | 'blocked' | 'interrupted';

export type PlanItem = { text: string; status: 'todo' | 'doing' | 'done' };

/** `path` is as `displayPath` gives it. */
export type FileChange = { path: string; change: 'added' | 'modified' | 'deleted'; added: number; removed: number };

export type UserInput = {
  /** What the user typed; this is what the screen shows. */
  text: string;
  /** Sent after the text but not shown: attached files, a skill's instructions. */
  attached?: string;
  images?: Image[];
  /** The attached files count as read. */
  seen?: ToolResult['seen'];
};

export type ToolResult = {
  /** What the model reads. */
  text: string;
  isError?: boolean;
  images?: Image[];
  /** A few words for the screen, such as `42 lines`. */
  summary?: string;
  /** `diff` holds unified hunks, from the first `@@`, for the screen. */
  changes?: (FileChange & { diff?: string })[];
  /** `exitCode` is null when the command was stopped or is still running. */
  command?: { command: string; exitCode: number | null };
  plan?: PlanItem[];
  /** Absolute path to a fingerprint of the file as the model now knows it. */
  seen?: Record<string, string>;
  /** Hosts whose pages may be read unasked from now on. */
  hosts?: string[];
};

export type ApprovalRequest = {
  /** Set by the journal, anew each time a question is asked. An answer from elsewhere names it. */
  id?: string;
  callId: string;
  tool: string;
  /** The whole command, path or URL. */
  subject: string;
  diff?: string;
  /** Words that would be published. */
  description?: string;
  reason: string;
  /** Asks in every mode and defaults to No. */
  critical: boolean;
  /** What `always` would allow from now on, in words. Absent when `always` is not on offer. */
  scope?: string;
};

/** `feedback` says what to do instead. */
export type ApprovalAnswer = { answer: 'yes' | 'always' | 'no'; feedback?: string };

export type ModelInUse = {
  provider: string;
  model: string;
  contextWindow?: number;
  /** The user picked it for this conversation, so it outlasts the settings. */
  chosen?: boolean;
  /** The conversation's own level, from `/effort`. */
  effort?: Effort;
  /** This is the fallback, standing in for that model. */
  insteadOf?: string;
};

/** The `tool` of the approval that ends a turn of `repo`. */
export const PULL_REQUEST = 'pull request';

/** `pushedTo` is the repository itself or a fork, and `commit` the latest that was pushed. */
export type Published = { number: number; url: string; pushedTo: string; commit: string };

export type GitHubTarget = { host: string; repository: string; draft: boolean; fork: boolean; published?: Published };

export type WorktreeFacts = {
  branch: string;
  /** The branch that it came from. None from a detached HEAD. */
  base?: string;
  /** The commit of the base that it was made from, or last rebased onto or merged as. */
  start: string;
  /** Where in it the conversation works. */
  folder: string;
  /** Files were copied and the set-up command has run. */
  prepared?: boolean;
  github?: GitHubTarget;
};

export type Proposal = { tree: string; title: string; body: string };

export type StopReason = 'end' | 'length' | 'refusal' | 'pause' | 'interrupted';

export type Reply = {
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  replay?: Replay;
  stop: StopReason;
  usage: Usage;
};

export type EventBody =
  | { type: 'conversation.started'; format: number; id: string; forkedFrom?: string }
  /** The fixed prefix of every request. */
  | { type: 'context.set'; system: string; tools: ToolSpec[] }
  | ({ type: 'model.changed' } & ModelInUse)
  | { type: 'mode.changed'; mode: Mode }
  | { type: 'title.changed'; title: string }
  | { type: 'archive.changed'; archived: boolean }
  /** Turns count from 1 and a number is never used twice. `continues`: it takes up an unfinished turn's job. */
  | { type: 'turn.started'; turn: number; front: 'run' | 'session'; continues?: boolean }
  | ({ type: 'user.message' } & UserInput)
  /**
   * From the program to the model. Not shown. `planning` is set when it says that plan mode began or ended,
   * and `ofRequest` for a skill's text, which outlasts compaction.
   */
  | { type: 'note'; text: string; planning?: boolean; ofRequest?: boolean }
  /** From the program to the user. Not sent. */
  | { type: 'notice'; text: string }
  | ({ type: 'assistant.message' } & Reply)
  /** The attempt failed and its streamed text is void. */
  | { type: 'request.retry'; attempt: number; waitMs: number; reason: string }
  | ({ type: 'approval.requested' } & ApprovalRequest)
  | ({ type: 'approval.answered'; callId: string } & ApprovalAnswer)
  /** Written before the tool runs. A refused or malformed call has only `tool.finished`. */
  | { type: 'tool.started'; callId: string; tool: string; subject: string; writes?: string[] }
  | ({ type: 'tool.finished'; callId: string; tool: string; subject: string } & ToolResult)
  /** The program ran the `check` command. */
  | { type: 'check.finished'; command: string; exitCode: number | null; output: string }
  /** Spent outside the conversation's own requests: helpers, summaries. */
  | { type: 'usage.added'; usage: Usage }
  /** The output of tool calls before message number `before` is left out from now on. */
  | { type: 'output.hidden'; before: number }
  /** `text` stands in for the messages before number `before`. */
  | { type: 'history.compacted'; before: number; text: string }
  /** The net change that the agent made to files in a turn, commands included. */
  | { type: 'checkpoint.saved'; turn: number; files: FileChange[] }
  /** The messages go back to how they stood when `turn` started. */
  | { type: 'history.rewound'; turn: number }
  /** Takes back the latest rewind. */
  | { type: 'history.restored' }
  | ({ type: 'worktree.set' } & WorktreeFacts)
  /** The words for a pull request that holds exactly this git tree. */
  | ({ type: 'pull.proposed' } & Proposal)
  /** The user ran a command with `!`. */
  | { type: 'user.command'; command: string; exitCode: number | null; output: string }
  | { type: 'turn.ended'; outcome: Outcome; error?: { message: string; code: string } };

/** One line of the journal. `ts` is an ISO time. */
export type JournalEvent = EventBody & { ts: string };

/** Progress that is shown as it happens and never stored. */
export type LiveEvent =
  | { type: 'request.started' }
  | { type: 'text.delta'; text: string }
  | { type: 'reasoning.delta'; text: string }
  /** The model has begun to write a call. */
  | { type: 'call.started'; tool: string }
  | { type: 'check.started'; command: string }
  | { type: 'tool.output'; callId: string; text: string };

export type AgentEvent = JournalEvent | LiveEvent;
