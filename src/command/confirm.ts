import { UserError } from '../host/errors.ts';
import type { CommandContext } from './command.ts';

/**
 * Shows `preview` (already inert) and asks `question`; `-y` is the answer. With nobody to ask it throws, so the
 * command exits 1 having said what it would do.
 */
export async function confirmAction(context: CommandContext, preview: string, question: string): Promise<boolean> {
  if (context.flags.yes) return true;
  const questions = await context.questions();
  if (!questions && context.json)
    throw new UserError('needs-confirmation', `${preview}\n${question} Pass -y to go ahead.`);
  if (preview) context.print(preview);
  if (!questions) throw new UserError('needs-confirmation', `${question} Pass -y to go ahead.`);
  const choices = [
    { value: true, label: 'Yes', key: 'y' },
    { value: false, label: 'No', key: 'n' },
  ];
  return (await questions.choose(question, choices, { initial: false, signal: context.signal })) ?? false;
}
