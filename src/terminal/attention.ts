// What a conversation shows to someone who is looking elsewhere. It is a view of the events; beacons carry it out.
import { maskSecrets } from '../host/secrets.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { AgentEvent, Outcome } from '../journal/events.ts';
import { formatDuration } from './format.ts';
import { revealed } from './inert.ts';

export type Phase = 'idle' | 'running' | 'needs-input';

/** All its text is one short line without control characters. */
export type Glance = {
  phase: Phase;
  title: string;
  question?: { kind: 'approval' | 'question'; text: string };
  progress?: { done: number; total: number };
  pullRequest?: { number: number; url: string };
};

/** No call may wait for anything, or throw. */
export type Beacon = { show(glance: Glance): void; notify?(title: string, body: string): void; close(): void };

export type Attention = {
  push(event: AgentEvent): void;
  /** A question other than an approval has opened or, without text, closed. */
  asking(question?: string): void;
  close(): void;
};

type Options = { folder: string; notifyAfterMs: number; beacons: Beacon[] };

const LONGEST_LINE = 120;
/** Who answers within this time was watching, and needs no notification. */
const WATCHING_MS = 3000;
const ENDINGS: Record<Exclude<Outcome, 'interrupted'>, string> = {
  done: 'Done',
  error: 'Failed',
  auth: 'Needs a login',
  limit: 'Stopped at a limit',
  'check-failed': 'The check still fails',
  'needs-approval': 'Needs approval',
  blocked: 'Stopped',
};

function shortLine(text: string): string {
  const start = maskSecrets(text).slice(0, 4 * LONGEST_LINE);
  const characters = [...revealed(start.replace(/[\s\0-\x1f\x7f-\x9f]+/g, ' ').trim())];
  return characters.slice(0, LONGEST_LINE).join('') + (characters.length > LONGEST_LINE ? '…' : '');
}

export function createAttention(conversation: Readonly<Conversation>, options: Options): Attention {
  const { folder, notifyAfterMs, beacons } = options;
  /** Undefined between turns, also where the journal's last turn never ended. */
  let startedAt: number | undefined;
  let otherQuestion: string | undefined;
  let reminder: NodeJS.Timeout | undefined;
  let shown = '';

  function openQuestion(): Glance['question'] {
    const { approval } = conversation;
    if (approval) return { kind: 'approval', text: shortLine(approval.subject) };
    return otherQuestion === undefined ? undefined : { kind: 'question', text: shortLine(otherQuestion) };
  }

  function glance(): Glance {
    const { title, plan, worktree } = conversation;
    const question = openQuestion();
    const done = plan.filter(({ status }) => status === 'done').length;
    const published = worktree?.github?.published;
    return {
      phase: question ? 'needs-input' : startedAt === undefined ? 'idle' : 'running',
      title: shortLine(title || folder),
      question,
      progress: plan.length > 0 ? { done, total: plan.length } : undefined,
      pullRequest: published && { number: published.number, url: published.url },
    };
  }

  function refresh(): void {
    const now = glance();
    if (JSON.stringify(now) === shown) return;
    shown = JSON.stringify(now);
    for (const beacon of beacons) beacon.show(now);
  }

  function notify(body: string): void {
    for (const beacon of beacons) beacon.notify?.(`devstation: ${glance().title}`, body);
  }

  function remind(subject: string): void {
    clearTimeout(reminder);
    const say = (): unknown => conversation.approval && notify(`Needs approval: ${shortLine(subject)}`);
    reminder = setTimeout(say, Math.min(notifyAfterMs, WATCHING_MS)).unref();
  }

  function endTurn(outcome: Outcome): void {
    const took = Date.now() - (startedAt ?? Date.now());
    startedAt = undefined;
    clearTimeout(reminder);
    refresh();
    if (outcome !== 'interrupted' && took >= notifyAfterMs) notify(`${ENDINGS[outcome]} after ${formatDuration(took)}`);
  }

  refresh();
  return {
    push(event) {
      // Streamed pieces change nothing here.
      if (!('ts' in event)) return;
      if (event.type === 'turn.started') startedAt = Date.now();
      if (event.type === 'approval.requested') remind(event.subject);
      if (event.type === 'turn.ended') endTurn(event.outcome);
      else refresh();
    },
    asking(question) {
      otherQuestion = question;
      refresh();
    },
    close() {
      clearTimeout(reminder);
      for (const beacon of beacons.splice(0)) beacon.close();
    },
  };
}
