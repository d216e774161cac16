import { UserError } from '../host/errors.ts';
import type { ApprovalAnswer, ApprovalRequest, EventBody } from '../journal/events.ts';
import type { Effect, Verdict } from '../policy/effects.ts';
import { TurnEnd } from './runtime.ts';

/** Resolves with undefined when the user backs out, which stops the turn. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Promise<ApprovalAnswer | undefined>;

export type Passage = {
  callId: string;
  tool: string;
  subject: string;
  effects: Effect[];
  diff?: string;
  /** Refuse what would ask. */
  neverAsk?: boolean;
  /** Another agent carries it out, where our sandbox does not reach. */
  unconfined?: boolean;
};

/** Resolves with the verdict when the call may run. A refusal is a UserError for the model to read. */
export type Gate = (passage: Passage, signal: AbortSignal) => Promise<Verdict>;

type GateOptions = {
  /** Judges in the mode and with the grants of the moment. */
  judge(effects: Effect[], unconfined?: boolean): Promise<Verdict>;
  /** Added to by `always`. They last as long as the process and are never read from a journal, which could come from anyone. */
  grants: string[];
  record(event: EventBody): void;
  approver?: Approver;
};

const refusal = ({ reason }: Verdict): UserError => new UserError('refused', `Refused: ${reason}`);

/** Ends a turn whose approval nobody is there to answer. An Approver may throw it too. */
export function savedAt({ reason }: ApprovalRequest): TurnEnd {
  return new TurnEnd('needs-approval', `Saved at an approval: ${reason}.`);
}

export function declined({ feedback }: ApprovalAnswer): UserError {
  const instead = feedback ? `They say: ${feedback}` : 'Do not try it another way; ask what they want.';
  return new UserError('declined', `The user declined this. ${instead}`);
}

/** Records a question and its answer. With no answer, it ends the turn. */
export async function putQuestion(
  request: ApprovalRequest,
  { record, approver }: Pick<GateOptions, 'record' | 'approver'>,
  signal: AbortSignal,
): Promise<ApprovalAnswer> {
  record({ type: 'approval.requested', ...request });
  if (!approver) throw savedAt(request);
  const answer = await approver(request, signal);
  if (!answer || signal.aborted) throw new TurnEnd('interrupted', 'Interrupted.');
  record({ type: 'approval.answered', callId: request.callId, ...answer });
  return answer;
}

export function createGate({ judge, grants, record, approver }: GateOptions): Gate {
  let lastQuestion: Promise<unknown> = Promise.resolve();

  async function ask({ effects, neverAsk, unconfined, ...call }: Passage, signal: AbortSignal): Promise<Verdict> {
    // While this waited its turn, an answer or a change of mode may have settled it.
    const verdict = await judge(effects, unconfined);
    if (verdict.decision !== 'ask') return verdict;
    if (neverAsk) throw new UserError('refused', `Refused: this needs the user's approval (${verdict.reason}).`);
    const critical = verdict.risk === 'critical';
    const request = { ...call, reason: verdict.reason, critical, scope: verdict.grant?.scope };
    const answer = await putQuestion(request, { record, approver }, signal);
    if (answer.answer === 'no') throw declined(answer);
    if (answer.answer === 'always') grants.push(...(verdict.grant?.rules ?? []));
    return verdict;
  }

  return async (passage, signal) => {
    let verdict = await judge(passage.effects, passage.unconfined);
    if (verdict.decision === 'ask') {
      const question = lastQuestion.then(() => ask(passage, signal));
      lastQuestion = question.catch(() => undefined);
      verdict = await question;
    }
    if (verdict.decision === 'refuse') throw refusal(verdict);
    return verdict;
  };
}
