import type { ApprovalAnswer, ApprovalRequest } from '../journal/events.ts';
import type { Choice, Questions } from './questions.ts';

type Reply = ApprovalAnswer['answer'] | 'instead';

/** The transcript shows the request before this, and the answer after it. Undefined when the user backs out. */
export async function askApproval(
  questions: Questions,
  { critical, scope }: ApprovalRequest,
  signal: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const choices: Choice<Reply>[] = [
    // No single key allows something critical.
    { value: 'yes', label: 'Yes', key: critical ? undefined : 'y' },
    ...(scope ? [{ value: 'always' as const, label: `Yes, and allow ${scope}` }] : []),
    { value: 'no', label: 'No', key: 'n' },
    { value: 'instead', label: 'No, and say what to do instead' },
  ];
  const options = { signal, fleeting: true };
  for (;;) {
    const answer = await questions.choose<Reply>('Allow this?', choices, {
      ...options,
      initial: critical ? 'no' : 'yes',
    });
    if (answer !== 'instead') return answer && { answer };
    const feedback = await questions.text('What should it do instead?', options);
    if (feedback !== undefined) return { answer: 'no', feedback: feedback || undefined };
    if (signal.aborted) return undefined;
  }
}
