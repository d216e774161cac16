import type { PlanItem } from '../journal/events.ts';
import { inertLine } from './inert.ts';
import { style } from './style.ts';
import { hang } from './width.ts';

const LOOKS = {
  done: { mark: style.green('✔'), paint: style.dim },
  doing: { mark: style.cyan('◐'), paint: style.bold },
  todo: { mark: '□', paint: String },
};

/** No final newline. */
export function renderChecklist(items: PlanItem[], columns = Number.POSITIVE_INFINITY): string {
  return items
    .flatMap(({ text, status }) => hang(`${LOOKS[status].mark} `, LOOKS[status].paint(inertLine(text)), columns))
    .join('\n');
}
