import type { Turn } from '../journal/conversation.ts';
import { filesOf } from '../journal/fold-turn.ts';
import { renderCounts } from './diff.ts';
import { formatCost, formatDuration, plural } from './format.ts';
import { inertLine } from './inert.ts';
import { style } from './style.ts';
import { truncate } from './width.ts';

const LONGEST_NAME = 28;

const short = (text: string): string => truncate(inertLine(text), LONGEST_NAME);

function verification({ commands }: Turn): string {
  const last = commands.at(-1);
  if (!last?.afterLastEdit) return style.yellow('nothing run since the last edit');
  if (last.exitCode === 0) return style.green(`${short(last.command)} passed`);
  if (last.exitCode === null) return style.yellow(`${short(last.command)} did not finish`);
  return style.red(`${short(last.command)} failed`);
}

/** The parts of the line that ends a turn. None if it changed no file. */
export function receiptParts(turn: Turn, endedAt: string): string[] {
  const files = filesOf(turn);
  if (files.length === 0) return [];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const counts = renderCounts({ added: total('added'), removed: total('removed') });
  return [
    `${plural(files.length, 'file')} changed ${counts}`.trimEnd(),
    verification(turn),
    style.dim(formatDuration(Date.parse(endedAt) - Date.parse(turn.startedAt))),
    style.dim(formatCost(turn.usage.costUsd)),
  ];
}
