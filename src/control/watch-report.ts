// What one call of `watch` says: the events, the decision, what to do next, and why nothing moves.
import { clip } from '../host/clip.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { JournalEvent } from '../journal/events.ts';
import { bytesAt, readEvents } from '../journal/read.ts';
import type { ConversationState } from '../journal/store.ts';
import { formatDuration } from '../terminal/format.ts';
import { publicEvent } from './public-event.ts';

export const DECISIONS = { done: 0, timeout: 3, approval: 10, blocked: 11, running: 12, quiet: 13 } as const;
export type Decision = keyof typeof DECISIONS;

export type Advice = {
  action: 'watch' | 'answer' | 'resume' | 'none';
  /** When to call `watch` again. Null when waiting would change nothing. */
  afterSeconds: number | null;
  command: string | null;
};
export type Diagnostic = { code: string; message: string };

const PAGE_BYTES = 128 * 1024;
const LATEST_EVENTS = 20;
const LONGEST_TEXT = 2000;
const LONGEST_REST_SECONDS = 60;

/** The start of the first record at or after `offset`. */
function recordStart(path: string, offset: number, end: number): number {
  if (offset <= 0) return 0;
  for (let at = offset - 1; at < end; at += PAGE_BYTES) {
    const newline = bytesAt(path, at, PAGE_BYTES).indexOf('\n');
    if (newline >= 0) return Math.min(end, at + newline + 1);
  }
  return end;
}

/** One page from `from`, or without it the latest few of the turn. `offset` is where the next page starts. */
export function eventsBetween(
  path: string,
  from: number | undefined,
  end: number,
): { events: JournalEvent[]; offset: number } {
  const events: JournalEvent[] = [];
  const start = from ?? recordStart(path, end - PAGE_BYTES, end);
  const offset = readEvents(path, start, (event) => events.push(event), recordStart(path, start + PAGE_BYTES, end));
  if (from !== undefined) return { events, offset };
  const turnStart = events.findLastIndex(({ type }) => type === 'turn.started');
  return { events: events.slice(Math.max(0, turnStart)).slice(-LATEST_EVENTS), offset };
}

/** The caller may be a model, which pays for every character. An approval is never cut. */
export function briefEvent(event: JournalEvent): unknown {
  if (event.type === 'approval.requested') return event;
  const brief = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? clip(value, LONGEST_TEXT) : value;
  return JSON.parse(JSON.stringify(publicEvent(event), brief));
}

/** Undefined while it runs. */
export function endingOf(state: ConversationState, { turn }: Conversation): Decision | undefined {
  if (state === 'running') return undefined;
  if (state === 'needs-approval') return 'approval';
  return state === 'idle' && (!turn || turn.outcome === 'done') ? 'done' : 'blocked';
}

export function adviceFor(
  decision: Decision,
  { id, approval, updatedAt }: Conversation,
  next: { cursor: string; more: boolean; interval: number },
): Advice {
  const watch = (afterSeconds: number): Advice => ({
    action: 'watch',
    afterSeconds,
    command: `devstation watch ${id} --cursor ${next.cursor}`,
  });
  const now = (action: Advice['action'], command: string | null): Advice => ({ action, afterSeconds: null, command });
  if (next.more) return watch(0);
  if (decision === 'done') return now('none', null);
  if (decision === 'blocked') return now('resume', `devstation resume ${id} --detach`);
  // A journal could come from anyone, and this line may be given to a shell.
  if (decision === 'approval')
    return now('answer', `devstation answer ${id} <yes or no> --approval ${approval?.id?.replace(/\W/g, '')} --detach`);
  // The longer it has been quiet, the longer it is likely to stay so.
  const quietSeconds = Math.round((Date.now() - Date.parse(updatedAt)) / 2000) || 0;
  return watch(Math.max(next.interval, decision === 'running' ? 0 : Math.min(quietSeconds, LONGEST_REST_SECONDS)));
}

function awaited({ pending, updatedAt }: Conversation, last: JournalEvent | undefined): Diagnostic[] {
  const quiet = `The last event was ${formatDuration(Date.now() - Date.parse(updatedAt))} ago.`;
  const calls = pending.flatMap(({ call, started }) => (started ? `${call.name} ${clip(started.subject, 200)}` : []));
  if (calls.length > 0)
    return calls.map((call) => ({ code: 'tool-running', message: `Still running: ${call}. ${quiet}` }));
  if (last?.type === 'request.retry') {
    return [
      {
        code: 'retrying',
        message: `Retry ${last.attempt} waits ${formatDuration(last.waitMs)}: ${last.reason} ${quiet}`,
      },
    ];
  }
  const hasAnswered = last?.type === 'assistant.message' && last.calls.length === 0;
  if (hasAnswered) return [{ code: 'finishing', message: `The check, a hook or the checkpoint is running. ${quiet}` }];
  return [{ code: 'waiting-for-model', message: `The model has not finished its reply. ${quiet}` }];
}

export function diagnose(
  decision: Decision,
  state: ConversationState,
  conversation: Conversation,
  last: () => JournalEvent | undefined,
): Diagnostic[] {
  const { approval, turn } = conversation;
  if (decision === 'done') return [];
  if (approval)
    return [{ code: 'needs-approval', message: `${approval.tool} waits for an approval: ${approval.reason}.` }];
  if (state === 'crashed') return [{ code: 'crashed', message: 'Its process ended in the middle of a turn.' }];
  if (state === 'running') return awaited(conversation, last());
  return [{ code: turn?.error?.code ?? 'interrupted', message: turn?.error?.message ?? 'The turn was interrupted.' }];
}
