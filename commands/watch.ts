import type { CommandContext, CommandResult, Flags } from '../src/command/command.ts';
import { otherConversationId } from '../src/command/conversation.ts';
import { type Cursor, checkCursor, cursorText, parseCursor } from '../src/control/cursor.ts';
import {
  adviceFor,
  briefEvent,
  DECISIONS,
  type Decision,
  diagnose,
  endingOf,
  eventsBetween,
} from '../src/control/watch-report.ts';
import { UserError } from '../src/host/errors.ts';
import { type Digest, readDigest } from '../src/journal/digest.ts';
import { receiptOf } from '../src/journal/receipt.ts';
import { type ConversationState, journalPath, stateOf } from '../src/journal/store.ts';

type Timing = { untilDone: boolean; limit: number; interval: number };
type Look = Digest & { state: ConversationState };

/** This many checks in a row with nothing new are reported as such. */
const SEVERAL = 3;
/** An ending is noticed this soon, whatever the interval. */
const GLANCE_MS = 100;

function seconds(flags: Flags, name: string, usual: number): number {
  const text = flags[name];
  if (text === undefined) return usual;
  if (/^\d*\.?\d+$/.test(String(text)) && (name !== 'interval' || Number(text) > 0)) return Number(text);
  throw new UserError(
    'usage',
    `--${name} must be a number of seconds${name === 'interval' ? ' above 0' : ''}, not "${text}".`,
  );
}

function timingOf(flags: Flags): Timing {
  const untilDone = Boolean(flags['until-done']);
  if (flags.timeout && !untilDone) {
    throw new UserError('usage', '--timeout goes with --until-done. To limit one call, use --window.');
  }
  const [window, timeout] = [seconds(flags, 'window', 35), seconds(flags, 'timeout', Number.POSITIVE_INFINITY)];
  return { untilDone, limit: untilDone ? timeout : window, interval: seconds(flags, 'interval', 3) };
}

async function wait(
  look: () => Look,
  since: Cursor | undefined,
  { untilDone, limit, interval }: Timing,
  signal: AbortSignal,
): Promise<Look & { decision: Decision; quiet: number }> {
  const start = Date.now();
  for (let checks = 0; ; ) {
    signal.throwIfAborted();
    const now = look();
    const elapsed = (Date.now() - start) / 1000;
    const isOver = elapsed >= limit;
    const ending = endingOf(now.state, now.conversation);
    if (ending || (untilDone && isOver)) return { ...now, decision: ending ?? 'timeout', quiet: 0 };
    if (!untilDone && (isOver || elapsed >= checks * interval)) {
      if (now.offset !== since?.offset) return { ...now, decision: 'running', quiet: 0 };
      const quiet = since.quiet + ++checks;
      if (isOver) return { ...now, decision: quiet >= SEVERAL ? 'quiet' : 'running', quiet };
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(GLANCE_MS, interval * 1000, (limit - elapsed) * 1000)));
  }
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, args, flags, signal, json } = context;
  const timing = timingOf(flags);
  const since = flags.cursor === undefined ? undefined : parseCursor(String(flags.cursor));
  // Without an id the cursor names the conversation, since another may have become the latest.
  const id = otherConversationId(context, args[0] ?? since?.id);
  const path = journalPath(workspace, id);
  if (since) checkCursor(since, id, path);

  function look(): Look {
    const digest = readDigest(path, id);
    const state = stateOf(workspace, digest.conversation);
    // The writer may have finished between those two lines.
    return state === 'crashed' && readDigest(path, id).offset !== digest.offset ? look() : { ...digest, state };
  }

  const { conversation, offset: end, state, decision, quiet } = await wait(look, since, timing, signal);
  const { events, offset } = eventsBetween(path, since?.offset, end);
  const cursor = cursorText(path, { id, offset, quiet });
  const more = offset < end;
  const last = () => eventsBetween(path, undefined, end).events.findLast(({ type }) => type !== 'notice');
  const isMoving = decision === 'running' && events.length > 0;
  const report = {
    id,
    state,
    cursor,
    events: events.map(briefEvent),
    more,
    advice: adviceFor(decision, conversation, { cursor, more, interval: timing.interval }),
    diagnostics: isMoving ? [] : diagnose(decision, state, conversation, last),
    approval: conversation.approval,
    receipt: conversation.turn?.outcome && receiptOf(conversation),
  };
  const human = json ? undefined : await import('../src/control/watch-text.ts');
  return {
    data: report,
    text: () => human?.watchText(workspace, conversation, { ...report, events }) ?? '',
    exitCode: DECISIONS[decision],
  };
}
