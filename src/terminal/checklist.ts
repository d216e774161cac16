import type { PlanItem } from '../journal/events.ts';
import { inertLine } from './inert.ts';
import { style } from './style.ts';
import { hang } from './width.ts';

const LOOKS = {
  done: { mark: style.green('✔'), paint: style.dim, spoken: 'Done' },
  doing: { mark: style.cyan('◐'), paint: style.bold, spoken: 'In progress' },
  todo: { mark: '□', paint: String, spoken: 'To do' },
};

/** No final newline. `plain` has words in place of the marks. */
export function renderChecklist(items: PlanItem[], columns = Number.POSITIVE_INFINITY, plain = false): string {
  const lines = items.flatMap(({ text, status }) => {
    const { mark, paint, spoken } = LOOKS[status];
    return hang(plain ? `${spoken}: ` : `${mark} `, paint(inertLine(text)), columns);
  });
  return lines.join('\n');
}
