import type { AgentEvent } from '../journal/events.ts';
import type { Receipt } from '../journal/receipt.ts';
import { renderSize } from '../terminal/diff.ts';
import { formatCost, formatDuration } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { createLiveRegion } from '../terminal/live-region.ts';
import { canRedraw, style, unstyled, wantsColor } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import type { Size } from '../workspace/worktrees/work.ts';

export type Try = Receipt & { model: string; branch: string; passed: boolean; change: Size; durationMs: number };

export type Board = { hear(index: number, event: AgentEvent): void; close(): void };

const FRAME_MS = 100;

function activityOf(event: AgentEvent): string | undefined {
  switch (event.type) {
    case 'request.started':
      return style.dim('thinking');
    case 'request.retry':
      return style.yellow('waiting to retry');
    case 'tool.started':
      return inertLine(`${event.tool} ${event.subject.slice(0, 200)}`);
    case 'check.started':
      return inertLine(`running ${event.command}`);
    case 'turn.ended':
      return event.outcome === 'done' ? style.green('passed') : style.red(event.outcome.replace('-', ' '));
  }
}

/** A live line for each try on stderr. Where nothing can be redrawn, a line when each one ends. */
export function createBoard(tries: { id: string; model: string }[]): Board {
  const stream = process.stderr;
  const paint = wantsColor(stream) ? String : unstyled;
  const region = canRedraw(stream) ? createLiveRegion(stream) : undefined;
  const startedAt = Date.now();
  const rows = tries.map((each) => ({ ...each, activity: style.dim('starting'), endedAt: 0 }));
  const cells = ({ id, model, activity, endedAt }: (typeof rows)[number]): string[] => [
    style.cyan(id),
    inertLine(model),
    style.dim(formatDuration((endedAt || Date.now()) - startedAt).padStart(6)),
    activity,
  ];
  const draw = (): void =>
    region?.update({ live: paint(table(rows.map(cells), { columns: stream.columns })).split('\n') });
  const timer = setInterval(draw, FRAME_MS);
  draw();
  return {
    hear(index, event) {
      const row = rows[index];
      if (!row) return;
      row.activity = activityOf(event) ?? row.activity;
      if (event.type !== 'turn.ended') return;
      row.endedAt = Date.now();
      if (!region) stream.write(`${paint(cells(row).join('  '))}\n`);
    },
    close() {
      clearInterval(timer);
      region?.clear();
    },
  };
}

function checkCell({ passed, outcome }: Try): string {
  if (passed) return style.green('passed');
  return outcome === 'check-failed' ? style.red('failed') : style.yellow(`stopped: ${outcome.replace('-', ' ')}`);
}

export function triesTable(tries: Try[], best: Try | undefined): string {
  const rows = tries.map((each) => [
    style.cyan(each.id),
    inertLine(each.model),
    checkCell(each),
    renderSize(each.change),
    each.usage.costUsd === null ? 'unknown' : formatCost(each.usage.costUsd),
    formatDuration(each.durationMs),
    each === best ? style.bold('smallest') : '',
  ]);
  const causes = new Set(tries.flatMap(({ outcome, error }) => (error && outcome !== 'check-failed' ? error : [])));
  const head = ['Try', 'Model', 'Check', 'Change', 'Cost', 'Time'];
  return [table(rows, { head, right: [4, 5] }), ...[...causes].map((cause) => style.dim(inertLine(cause)))].join('\n');
}
