import { emptyConversation } from '../journal/conversation.ts';
import type { AgentEvent, ApprovalRequest, JournalEvent } from '../journal/events.ts';
import { foldTurn } from '../journal/fold-turn.ts';
import type { Layout } from './markdown/blocks.ts';
import type { MarkdownStream } from './markdown/stream.ts';
import { style } from './style.ts';
import { activityLines, createActivity, track } from './transcript/activity.ts';
import { answerLines, approvalLines } from './transcript/approval.ts';
import * as entries from './transcript/entries.ts';
import { type Look, lookOf } from './transcript/look.ts';
import { createPage } from './transcript/page.ts';
import { createReplies } from './transcript/reply.ts';
import { callLines, callTitle, checkLines, resultLines } from './transcript/tools.ts';

type TranscriptOptions = Layout & {
  /** Passed in so that its parser need not be loaded before there is text. */
  markdown(layout: Layout): MarkdownStream;
  /** False leaves out the text that ends a turn. */
  answer?: boolean;
};

/** Turns events into lines. It knows no terminal and no clock. */
type Transcript = {
  push(event: AgentEvent): void;
  /** Adds lines from elsewhere, as they are. */
  print(text: string): void;
  /** The lines finished since the last call, each with its newline. */
  take(): string;
  /** The lines that may still change. None when nothing is going on. */
  live(now: number): string[];
  /** Finishes whatever is under way, for when no more of the turn will come. */
  settle(): void;
};

const PREVIEW_ROWS = 8;

export function createTranscript({ columns, plain = false, markdown, answer = true }: TranscriptOptions): Transcript {
  const page = createPage();
  const activity = createActivity();
  /** Only its turn is kept up, for the receipt. */
  const conversation = emptyConversation('');
  const look = (): Look => lookOf(columns(), plain);
  const layout = { columns: () => look().columns, plain };
  const replies = createReplies({ page, look, answer, markdown: () => markdown(layout) });
  let approval: ApprovalRequest | undefined;

  function settle(): void {
    replies.settle();
    for (const call of activity.calls.values()) {
      page.add('tool', callLines(call, false, [style.dim('outcome unknown')], look()));
    }
    activity.calls.clear();
    activity.since = undefined;
  }

  function showResult(event: Extract<JournalEvent, { type: 'tool.finished' }>): void {
    const since = activity.calls.get(event.callId)?.since;
    const elapsedMs = since === undefined ? 0 : Date.parse(event.ts) - since;
    const diffShown = approval?.callId === event.callId && Boolean(approval.diff);
    page.add('tool', resultLines(event, { elapsedMs, diffShown }, look()));
  }

  function show(event: AgentEvent): void {
    switch (event.type) {
      case 'reasoning.delta':
        replies.think(event.text);
        break;
      case 'text.delta':
        replies.write(event.text);
        break;
      case 'assistant.message':
        replies.finish(event);
        break;
      case 'request.retry':
        page.add('notice', entries.retryLines(event, page.isOpen('reply'), look()));
        replies.discard();
        break;
      case 'user.command':
        page.add('user', entries.userCommandLines(event, look()));
        page.endWithBlank();
        break;
      case 'turn.started':
        settle();
        break;
      case 'user.message':
        replies.release();
        page.add('user', entries.userLines(event, look()));
        break;
      case 'notice':
        page.add('notice', entries.noticeLines(event.text, look()));
        break;
      case 'approval.requested':
        replies.release();
        approval = event;
        page.extend('approval', approvalLines(event, look()));
        break;
      case 'approval.answered':
        page.extend('approval', answerLines(event, approval?.scope, look()));
        page.endEntry();
        break;
      case 'tool.started':
        // With no live line, a long command would pass in silence.
        if (plain && event.tool === 'shell' && activity.since !== undefined)
          page.add('tool', [`Running ${callTitle(event).split('\n')[0]}`]);
        break;
      case 'tool.finished':
        replies.release();
        showResult(event);
        break;
      case 'check.finished':
        if (event.exitCode !== 0) replies.release();
        page.add('tool', checkLines(event, look()));
        break;
      case 'output.hidden':
      case 'history.compacted':
      case 'history.rewound':
      case 'history.restored':
        page.add('notice', entries.historyLines(event, look()));
        break;
      case 'turn.ended':
        settle();
        page.add('end', entries.endLines(event, look()));
        if (conversation.turn) page.add('end', entries.receiptLines(conversation.turn, event.ts, look()));
        page.endWithBlank();
        break;
    }
  }

  return {
    push(event) {
      // Deltas wait for the next frame, but nothing may overtake them.
      if (event.type !== 'text.delta') replies.collect();
      if ('ts' in event) foldTurn(conversation, event);
      show(event);
      track(activity, event);
    },
    print(text) {
      replies.collect();
      page.print(text);
    },
    take() {
      replies.collect();
      return page.take();
    },
    live(now) {
      if (plain) return [];
      replies.collect();
      const preview = replies.preview().slice(-PREVIEW_ROWS);
      const status = activityLines(activity, now, look());
      if (preview.length > 0) return [...page.gapBefore('reply'), ...preview, '', ...status];
      return status.length > 0 ? [...page.gapBefore(activity.calls.size > 0 ? 'tool' : 'status'), ...status] : [];
    },
    settle,
  };
}
