// One approval, several ways to answer it: the front end's own question, a message, or the answer that a saved run
// is continued with.
import type { Agent, Approver } from '../agent/agent.ts';
import { declined, savedAt } from '../agent/gate.ts';
import type { ApprovalAnswer } from '../journal/events.ts';
import { type AnswerMessage, isSameQuestion } from './message.ts';

type Approvals = {
  /** Undefined when nobody could answer. */
  approver: Approver | undefined;
  /** Closes the open question with this answer. False when none is open. */
  settle(answer: ApprovalAnswer): boolean;
  /** Throws for a call that was declined while saved, even if the rules have come to allow it since. */
  holdToRefusal(callId: string, record: Agent['record']): void;
};

export function createApprovals(ask: Approver | undefined, saved: AnswerMessage | undefined): Approvals {
  let unused = saved;
  let open: ((answer: ApprovalAnswer) => void) | undefined;

  const approver: Approver = async (request, signal) => {
    const given = unused;
    unused = undefined;
    // The gate has judged the call anew. A yes holds only if that led to the very question that was answered.
    if (given && isSameQuestion(given.approval, request)) return given.answer;
    if (given?.answer.answer === 'no' && given.approval.callId === request.callId) return given.answer;
    if (!ask) throw savedAt(request);

    const settled = new AbortController();
    let fromElsewhere: ApprovalAnswer | undefined;
    open = (answer) => {
      fromElsewhere = answer;
      settled.abort();
    };
    try {
      const fromFront = await ask(request, AbortSignal.any([signal, settled.signal]));
      return fromElsewhere ?? fromFront;
    } finally {
      open = undefined;
    }
  };

  return {
    approver: ask || saved ? approver : undefined,
    settle(answer) {
      const close = open;
      open = undefined;
      close?.(answer);
      return close !== undefined;
    },
    holdToRefusal(callId, record) {
      if (unused?.approval.callId !== callId) return;
      const { answer } = unused;
      unused = undefined;
      if (answer.answer !== 'no') return;
      record({ type: 'approval.answered', callId, ...answer });
      throw declined(answer);
    },
  };
}
