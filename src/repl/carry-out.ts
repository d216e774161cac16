import type { Session } from '../command/command.ts';
import { renderChecklist } from '../terminal/checklist.ts';
import type { Choice } from '../terminal/questions.ts';
import { look, type Stage } from './stage.ts';

const CHOICES: Choice<'yes' | 'no' | 'change'>[] = [
  { value: 'yes', label: 'Yes', key: 'y' },
  { value: 'no', label: 'No, keep planning', key: 'n' },
  { value: 'change', label: 'No, and say what to change' },
];

/** Ends a turn in plan mode that left something to do. */
export async function offerPlan(
  { agent, send }: Session,
  { questions, say }: Stage,
  signal: AbortSignal,
): Promise<void> {
  const { mode, plan } = agent.conversation;
  if (mode !== 'plan' || plan.every(({ status }) => status === 'done')) return;
  say(renderChecklist(plan, look().columns, look().plain));
  const answer = await questions.choose('Carry out this plan?', CHOICES, { signal });
  if (answer === 'yes') {
    if (agent.conversation.mode === 'plan') agent.setMode('normal');
    send({ text: 'Carry out the plan.' });
  } else if (answer === 'change') {
    const text = await questions.text('What should change?', { signal });
    if (text) send({ text });
  }
}
