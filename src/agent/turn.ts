// The beginning and the end of a turn. What lies between is loop.ts.
import { describeError } from '../host/errors.ts';
import type { EventBody, Outcome, UserInput } from '../journal/events.ts';
import { closePendingCalls } from './calls.ts';
import { setContext } from './context.ts';
import { work } from './loop.ts';
import { type Runtime, TurnEnd } from './runtime.ts';

export type Front = 'run' | 'session';
/** Follows finished work. Text that it returns is the user's next request, in the same turn. */
export type Finish = (runtime: Runtime, signal: AbortSignal) => Promise<string | undefined>;
type Ending = Extract<EventBody, { type: 'turn.ended' }>;

function endingOf(thrown: unknown, id: string, signal: AbortSignal): Ending {
  const error = describeError(thrown);
  if (error.code === 'needs-approval') error.message += ` Settle it with \`devstation answer ${id} yes\` or \`no\`.`;
  const fromProvider: Outcome = error.code === 'auth' || error.code === 'blocked' ? error.code : 'error';
  const outcome = signal.aborted ? 'interrupted' : thrown instanceof TurnEnd ? thrown.outcome : fromProvider;
  return { type: 'turn.ended', outcome, error: outcome === 'interrupted' ? undefined : error };
}

function begin(runtime: Runtime, front: Front, input: UserInput | undefined, isFinishing: boolean): void {
  const { conversation, record } = runtime;
  const last = conversation.turn;
  const turn = (last?.number ?? 0) + 1;
  // A note given to `resume` adds to an unfinished job. A message typed in the session starts a new one.
  const continues = last && (!input || (front === 'run' && last.outcome !== 'done'));
  record({ type: 'turn.started', turn, front, continues });

  // Only calls that were waiting for an approval may still run: after a crash the rest could rest on a lost step.
  const waiting = conversation.approval && !conversation.pending.some(({ started }) => started);
  if (input || !waiting)
    closePendingCalls(runtime, waiting ? 'the user sent a message instead' : 'devstation stopped first');
  if (input) record({ type: 'user.message', ...input });
  else if (!waiting && !isFinishing && conversation.messages.at(-1)?.role === 'assistant')
    record({ type: 'note', text: 'Go on with the task.' });
  for (const extension of runtime.extensions) extension.turnStarted?.(turn);
}

function needsCheck({ conversation: { mode, turn } }: Runtime): boolean {
  // In the session, a question that was only answered leaves nothing to check.
  return mode !== 'plan' && (turn?.front === 'run' || Boolean(turn?.files.size || turn?.commands.length));
}

async function workAndCheck(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const { check } = runtime.settings;
  await work(runtime, signal);
  if (check && needsCheck(runtime)) await (await import('./check.ts')).holdToCheck(runtime, check, signal);
}

/** Whatever happens is in the journal afterwards. Throws only when the journal cannot be written. */
export async function runTurn(
  runtime: Runtime,
  front: Front,
  input: UserInput | undefined,
  signal: AbortSignal,
  finish?: Finish,
): Promise<void> {
  const { mode, proposal, isAnswered } = runtime.conversation;
  // The model is done, and only the pull request is left.
  const isFinishing = Boolean(finish && !input && mode !== 'plan' && (proposal || isAnswered));
  begin(runtime, front, input, isFinishing);
  let ending: Ending = { type: 'turn.ended', outcome: 'done' };
  try {
    await setContext(runtime, signal);
    if (input?.text.startsWith('/') || runtime.conversation.approval?.callId.startsWith('skill-'))
      await (await import('./knowledge/skill.ts')).applySkill(runtime, input?.text, signal);
    if (!isFinishing) await workAndCheck(runtime, signal);
    while (finish && (isFinishing || needsCheck(runtime))) {
      const text = await finish(runtime, signal);
      if (!text) break;
      runtime.record({ type: 'user.message', text });
      await workAndCheck(runtime, signal);
    }
  } catch (error) {
    ending = endingOf(error, runtime.conversation.id, signal);
  }
  runtime.turnGrants.length = 0;
  if (ending.outcome !== 'needs-approval') closePendingCalls(runtime, 'the turn was stopped');
  for (const extension of runtime.extensions) await extension.turnEnding?.(ending.outcome);
  // The front end still has what the turn never took, and gives it back to the user.
  runtime.steering.length = 0;
  runtime.record(ending);
}
