import { UserError } from '../host/errors.ts';
import type { Reply } from '../journal/events.ts';
import { runPendingCalls } from './calls.ts';
import { withFallback } from './fallback.ts';
import { PLAN_MODE_OFF, PLAN_MODE_ON } from './prompt.ts';
import { createRepeatGuard } from './repeats.ts';
import { requestReply } from './request.ts';
import { type Runtime, TurnEnd } from './runtime.ts';

const MOST_NUDGES = 2;

/** What came in during a request is appended only now, since a reply must directly follow what it answered. */
function deliverSteering({ steering, record }: Runtime): void {
  for (const input of steering.splice(0)) record({ type: 'user.message', ...input });
}

function tellMode({ conversation, record }: Runtime): void {
  const planning = conversation.mode === 'plan';
  if (planning !== conversation.toldPlanning)
    record({ type: 'note', text: planning ? PLAN_MODE_ON : PLAN_MODE_OFF, planning });
}

export function beginStep(runtime: Runtime): void {
  for (const extension of runtime.extensions) extension.beforeStep?.();
  deliverSteering(runtime);
  tellMode(runtime);
}

export const stepLimit = ({ maxSteps }: Runtime['settings']): TurnEnd =>
  new TurnEnd('limit', `Stopped at the step limit (${maxSteps}). Resume to go on, or raise --max-steps.`);

/** For a reply without calls that is no answer: what to tell the model, and what to tell the user if that fails. */
function unfinished({ stop, text }: Reply): { nudge: string; end: TurnEnd } | undefined {
  if (stop === 'length') {
    return {
      nudge: 'The output limit cut your reply off. Go on from exactly where it stopped.',
      end: new TurnEnd('limit', "Stopped: the model's replies keep running into its output limit. Resume with a note."),
    };
  }
  if (text.trim()) return undefined;
  return {
    nudge: 'Your reply was empty. Call a tool, or give your answer.',
    end: new TurnEnd('error', 'The model keeps sending empty replies. Resume with a note, or try another model.'),
  };
}

/** Requests and calls, until the model gives its answer. Any other ending is thrown. */
export async function work(runtime: Runtime, signal: AbortSignal): Promise<void> {
  if (runtime.engine) return runtime.engine.work(runtime, signal);
  const { conversation, settings, record } = runtime;
  const repeats = createRepeatGuard();
  let nudges = 0;
  for (;;) {
    await runPendingCalls(runtime, repeats, signal);
    signal.throwIfAborted();
    if (repeats.stuckOn) throw new TurnEnd('limit', `Stopped: the model made ${repeats.stuckOn}. Resume with a hint.`);
    if (conversation.turn && conversation.turn.carried.steps + conversation.turn.steps >= settings.maxSteps) {
      throw stepLimit(settings);
    }
    beginStep(runtime);

    const reply = await withFallback(runtime, signal, () => requestReply(runtime, signal));
    if (reply.stop !== 'interrupted' || reply.text) record({ type: 'assistant.message', ...reply });
    signal.throwIfAborted();
    if (reply.stop === 'refusal')
      throw new UserError('refusal', 'The model refused this request. Reword it, or try another model.');
    if (reply.calls.length > 0 || reply.stop === 'pause') {
      nudges = 0;
      continue;
    }
    const problem = unfinished(reply);
    if (problem && nudges++ === MOST_NUDGES) throw problem.end;
    if (problem) record({ type: 'note', text: problem.nudge });
    else if (runtime.steering.length === 0) return;
  }
}
