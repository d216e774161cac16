import type { AgentEvent } from '../../journal/events.ts';
import { formatDuration } from '../../terminal/format.ts';
import { inertLine } from '../../terminal/inert.ts';
import { createLiveRegion } from '../../terminal/live-region.ts';
import { canRedraw, style, unstyled, wantsColor } from '../../terminal/style.ts';
import { table } from '../../terminal/table.ts';

type Board = { hear(index: number, event: AgentEvent): void; close(): void };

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
