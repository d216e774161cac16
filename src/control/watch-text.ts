import { statusLine, statusOf } from '../command/status-report.ts';
import type { Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { JournalEvent } from '../journal/events.ts';
import { inertLine } from '../terminal/inert.ts';
import { columnsOf } from '../terminal/live-region.ts';
import { createMarkdownStream } from '../terminal/markdown/stream.ts';
import { canRedraw, style } from '../terminal/style.ts';
import { createTranscript } from '../terminal/transcript.ts';
import type { Advice, Diagnostic } from './watch-report.ts';

type Report = { events: JournalEvent[]; advice: Advice; diagnostics: Diagnostic[] };

/** A report of `watch` for people. */
export function watchText(
  workspace: Workspace,
  conversation: Conversation,
  { events, advice, diagnostics }: Report,
): string {
  const columns = (): number => columnsOf(process.stdout);
  const transcript = createTranscript({ columns, plain: !canRedraw(process.stdout), markdown: createMarkdownStream });
  for (const event of events) transcript.push(event);
  // Settling would show a call that still runs as lost.
  if (conversation.turn?.outcome) transcript.settle();
  const when = advice.afterSeconds ? `In ${advice.afterSeconds}s` : 'Next';
  const summary = [
    statusLine(statusOf(workspace, conversation)),
    // The transcript has just said why the turn ended.
    ...(events.some(({ type }) => type === 'turn.ended') && conversation.turn?.outcome ? [] : diagnostics).map(
      ({ message }) => inertLine(message),
    ),
    ...(advice.command ? [`${style.dim(`${when}:`)} ${advice.command}`] : []),
  ];
  return `${transcript.take().trimEnd()}\n\n${summary.join('\n')}`.trimStart();
}
