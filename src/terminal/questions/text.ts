import { text as clackText, isCancel } from '@clack/prompts';
import { inertLine } from '../inert.ts';
import { style } from '../style.ts';
import type { AskOptions } from './choice.ts';
import { openWidget } from './widget.ts';

export async function text(message: string, options: AskOptions<string> = {}): Promise<string | undefined> {
  const widget = openWidget(options);
  const answer = await clackText({
    ...widget,
    message: style.bold(inertLine(message)),
    placeholder: ' Enter sends · Esc backs out',
    initialValue: inertLine(options.initial ?? ''),
  });
  widget.close();
  return isCancel(answer) ? undefined : answer.trim();
}
