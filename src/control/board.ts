// Every conversation of a workspace at a glance.

import { skimConversation } from '../command/conversation.ts';
import { stateText } from '../command/status-report.ts';
import type { Workspace } from '../host/paths.ts';
import type { ApprovalRequest } from '../journal/events.ts';
import { type ConversationState, listConversations, type Summary } from '../journal/store.ts';
import { formatAgo } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { createLiveRegion } from '../terminal/live-region.ts';
import { canRedraw, style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { inRounds } from './rounds.ts';

/** `doing` is the command under approval, the running call, or the checklist's current item. */
type Row = Summary & { doing?: string; approval?: ApprovalRequest };

const NEED: Record<ConversationState, number> = { 'needs-approval': 0, crashed: 1, paused: 2, running: 4, idle: 5 };
const USUAL_ROWS = 20;
const UNFINISHED = 3;
const RECENT_MS = 24 * 3600 * 1000;

function rank({ state, outcome, updatedAt }: Summary): number {
  const stoppedShort = state === 'idle' && outcome && outcome !== 'done' && outcome !== 'interrupted';
  return stoppedShort && Date.now() - Date.parse(updatedAt) < RECENT_MS ? UNFINISHED : NEED[state];
}

function withDetail(workspace: Workspace, summary: Summary): Row {
  const { id, state } = summary;
  if (state !== 'running' && state !== 'needs-approval') return summary;
  const { approval, pending, plan } = skimConversation(workspace, id);
  const call = pending.find(({ started }) => started)?.started;
  const doing = approval?.subject ?? call?.subject ?? plan.find(({ status }) => status === 'doing')?.text;
  return { ...summary, doing, approval };
}

/** Those that need the user first, then the newest. */
export function boardRows(workspace: Workspace): Row[] {
  return listConversations(workspace)
    .filter(({ archived, state }) => !archived || state !== 'idle')
    .map((summary) => withDetail(workspace, summary))
    .sort((a, b) => rank(a) - rank(b));
}

export function boardText(rows: Row[], most = USUAL_ROWS): string {
  if (rows.length === 0) return 'No conversations here yet.';
  const cells = rows
    .slice(0, most)
    .map((row) => [
      style.cyan(row.id),
      stateText(row),
      inertLine(row.title),
      style.dim(formatAgo(row.updatedAt)),
      inertLine(row.doing?.slice(0, 200) ?? ''),
    ]);
  return table(cells) + (rows.length > most ? style.dim(`\n${rows.length - most} more`) : '');
}

/** Until the signal aborts: redrawn on a terminal, and anywhere else printed, or given to `onRows`, at each change. */
export async function followBoard(
  workspace: Workspace,
  signal: AbortSignal,
  onRows?: (rows: Row[]) => void,
): Promise<void> {
  const { stdout } = process;
  const region = !onRows && canRedraw(stdout) ? createLiveRegion(stdout) : undefined;
  let shown: string | undefined;
  await inRounds(signal, () => {
    const rows = boardRows(workspace);
    if (region) return region.update({ live: boardText(rows, Math.max(1, (stdout.rows || 24) - 2)).split('\n') });
    const text = onRows ? JSON.stringify(rows) : boardText(rows);
    if (text === shown) return;
    shown = text;
    if (onRows) onRows(rows);
    else stdout.write(`${text}\n\n`);
  });
  region?.update({ print: `${boardText(boardRows(workspace))}\n`, live: [] });
}
