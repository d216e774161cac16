import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { isInside } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { Mode } from '../journal/events.ts';
import { formatCost, formatTokens } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { truncate, widthOf } from '../terminal/width.ts';

export type Standing = { folder: string; mode: Mode } & Partial<
  Pick<Conversation, 'model' | 'usage' | 'contextTokens' | 'worktree'>
>;

const MODE_WORDS: Record<Mode, string> = {
  normal: '',
  auto: style.yellow('auto mode'),
  plan: style.magenta('plan mode'),
};
const SHORT_NAME = 16;

const joined = (parts: string[]): string => parts.filter(Boolean).join(style.dim(' · '));
const quiet = (text: string): string => text && style.dim(text);

function contextUsed({ contextTokens, model }: Standing): string {
  if (!contextTokens) return '';
  if (!model?.contextWindow) return style.dim(`${formatTokens(contextTokens)} tokens`);
  const percent = Math.ceil((100 * contextTokens) / model.contextWindow);
  return (percent >= 80 ? style.yellow : style.dim)(`${percent}% context`);
}

/** The left and right ends of the rule, from the fullest to the shortest. The mode goes last. */
function wordings(standing: Standing): [left: string, right: string][] {
  const { folder, usage } = standing;
  const model = inertLine(standing.model?.model ?? '');
  const home = inertLine(isInside(homedir(), folder) ? join('~', relative(homedir(), folder)) : folder);
  const branch = inertLine(standing.worktree?.branch ?? '');
  const path = branch ? `${inertLine(standing.worktree?.github?.repository ?? home)} on ${branch}` : home;
  const name = branch || basename(path) || path;
  const mode = MODE_WORDS[standing.mode];
  const context = contextUsed(standing);
  const cost = usage?.input ? style.dim(formatCost(usage.costUsd)) : '';
  const shortModel = truncate(model.split('/').at(-1) ?? '', SHORT_NAME);
  const short = joined([shortModel, quiet(branch || truncate(name, SHORT_NAME)), mode]);
  return [
    [joined([model, quiet(path), mode]), joined([context, cost])],
    [joined([model, quiet(name), mode]), joined([context, cost])],
    [joined([model, quiet(name), mode]), context],
    [short, context],
    [short, ''],
    [joined([shortModel, mode]), ''],
    [mode, ''],
  ];
}

export function renderRule(standing: Standing, columns: number): string {
  for (const [left, right] of wordings(standing)) {
    const ends = [left && `${style.dim('──')} ${left} `, right && ` ${right} ${style.dim('──')}`];
    const room = columns - widthOf(ends.join(''));
    if (room >= 2) return ends.join(style.dim('─'.repeat(room)));
  }
  return truncate(MODE_WORDS[standing.mode], columns);
}

/** The rule without its line, for a screen reader. */
export const describeStanding = (standing: Standing): string => joined(wordings(standing)[0] ?? []);
