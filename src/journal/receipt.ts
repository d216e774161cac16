import type { CommandRun, Conversation } from './conversation.ts';
import type { FileChange, Outcome } from './events.ts';
import { filesOf } from './fold-turn.ts';
import type { Usage } from './messages.ts';

/** What the latest turn did. It comes from the journal, never from the model. */
export type Receipt = {
  id: string;
  outcome: Outcome;
  answer: string;
  steps: number;
  files: FileChange[];
  commands: CommandRun[];
  usage: Usage;
  /** Why the turn ended early, and what to do. */
  error?: string;
  approval?: Conversation['approval'];
  branch?: string;
  pullRequest?: { number: number; url: string };
};

export const EXIT_CODES: Record<Outcome, number> = {
  done: 0,
  error: 1,
  auth: 2,
  limit: 4,
  'check-failed': 5,
  'needs-approval': 10,
  blocked: 11,
  interrupted: 130,
};

export function receiptOf({ id, turn, usage, approval, worktree }: Conversation): Receipt {
  const published = worktree?.github?.published;
  return {
    id,
    outcome: turn?.outcome ?? 'interrupted',
    answer: turn?.answer ?? '',
    steps: turn?.steps ?? 0,
    files: turn ? filesOf(turn) : [],
    commands: turn?.commands ?? [],
    usage: turn?.usage ?? usage,
    error: turn?.error?.message,
    approval,
    branch: worktree?.branch,
    pullRequest: published && { number: published.number, url: published.url },
  };
}
