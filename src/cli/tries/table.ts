import { renderSize } from '../../terminal/diff.ts';
import { formatCost, formatDuration } from '../../terminal/format.ts';
import { inertLine } from '../../terminal/inert.ts';
import { style } from '../../terminal/style.ts';
import { table } from '../../terminal/table.ts';
import type { Try } from './attempts.ts';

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
