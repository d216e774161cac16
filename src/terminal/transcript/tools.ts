import type { JournalEvent, ToolResult } from '../../journal/events.ts';
import { renderChecklist } from '../checklist.ts';
import { renderCounts, renderDiff } from '../diff.ts';
import { formatDuration, plural } from '../format.ts';
import { inert, inertLine, inertOutput } from '../inert.ts';
import { style } from '../style.ts';
import { expandTabs } from '../width.ts';
import { glimpse, INDENT, indented, type Look, marked } from './look.ts';

type Call = { tool: string; subject: string };
type Change = NonNullable<ToolResult['changes']>[number];

const SUBJECT = { lines: 3, characters: 400 };
const OUTPUT_LINES = { passed: 3, failed: 8 };
const DIFF_LINES = { added: 12, modified: 30, deleted: 0 };
const ERROR_LINES = 4;
const FILES_SHOWN = 10;
/** Written for the model; the call's own line already says it. */
const EXIT_REMARK = /^\[(?:(?:No output\. )?Exit code \d+|Interrupted by the user)\.]$/m;
/** No glimpse of output needs more of its end than this. */
export const OUTPUT_KEPT = 4000;

export const callTitle = ({ tool, subject }: Call): string =>
  `${style.bold(inertLine(tool))} ${inert(subject)}`.trimEnd();

function shortened(subject: string): string {
  const lines = subject.trim().split('\n');
  const start = lines.slice(0, SUBJECT.lines).join('\n');
  if (start.length > SUBJECT.characters) return `${start.slice(0, SUBJECT.characters).toWellFormed()}…`;
  return lines.length > SUBJECT.lines ? `${start} … ${plural(lines.length - SUBJECT.lines, 'more line')}` : start;
}

export function callLines({ tool, subject }: Call, ok: boolean, notes: (string | undefined)[], look: Look): string[] {
  const parts = [callTitle({ tool, subject: shortened(subject) }), ...notes].filter(Boolean);
  return marked(ok ? look.marks.done : look.marks.failed, parts.join(look.marks.separator), look);
}

export function outputTail(output: string, count: number, look: Look): string[] {
  const lines = inertOutput(output.slice(-OUTPUT_KEPT)).split('\n');
  const filled = lines.filter((line) => line.trim());
  return filled
    .slice(-count)
    .map((line, index) => (index === 0 && filled.length > count && count > 1 ? `… ${line.trim()}` : line))
    .map((line) => style.dim(glimpse(INDENT + expandTabs(line.trimEnd()), look)));
}

function changeLines(change: Change, named: boolean, look: Look): string[] {
  const name = named ? marked(INDENT, `${inertLine(change.path)} ${renderCounts(change)}`.trimEnd(), look) : [];
  const maxLines = DIFF_LINES[change.change];
  if (!change.diff || maxLines === 0) return name;
  return [...name, ...indented(renderDiff(change.diff, { maxLines })).map((line) => glimpse(expandTabs(line), look))];
}

function planLines(plan: NonNullable<ToolResult['plan']>, look: Look): string[] {
  return plan.length === 0 ? [] : indented(renderChecklist(plan, look.columns - INDENT.length, look.plain));
}

function detailLines(result: ToolResult, look: Look): string[] {
  const { text, isError, command, plan, changes = [] } = result;
  if (command) return outputTail(text.replace(EXIT_REMARK, ''), OUTPUT_LINES[isError ? 'failed' : 'passed'], look);
  if (isError) {
    const start = inert(text.slice(0, 600).toWellFormed()).trim().split('\n').slice(0, ERROR_LINES).join('\n');
    return start ? marked(INDENT, style.dim(start), look) : [];
  }
  if (plan) return planLines(plan, look);
  const lines = changes.slice(0, FILES_SHOWN).flatMap((change) => changeLines(change, changes.length > 1, look));
  const more = changes.length - FILES_SHOWN;
  return more > 0 ? [...lines, style.dim(`${INDENT}… ${plural(more, 'more file')}`)] : lines;
}

/** `diffShown`: an approval has just shown the whole diff. */
export function resultLines(
  event: Extract<JournalEvent, { type: 'tool.finished' }>,
  { elapsedMs, diffShown }: { elapsedMs: number; diffShown: boolean },
  look: Look,
): string[] {
  const { summary, isError, command, changes = [] } = event;
  const [only] = changes.length === 1 && !command ? changes : [];
  const outcome = (only && renderCounts(only)) || (summary && style.dim(inertLine(summary)));
  const time = elapsedMs >= 1000 ? style.dim(formatDuration(elapsedMs)) : undefined;
  const head = callLines(event, !isError && !command?.exitCode, [outcome, time], look);
  return diffShown && !isError ? head : [...head, ...detailLines(event, look)];
}

export function checkLines(event: Extract<JournalEvent, { type: 'check.finished' }>, look: Look): string[] {
  const { command, exitCode, output } = event;
  const outcome = exitCode === 0 ? 'passed' : exitCode === null ? 'stopped' : `exit ${exitCode}`;
  const head = callLines({ tool: 'check', subject: command }, exitCode === 0, [style.dim(outcome)], look);
  return exitCode === 0 ? head : [...head, ...outputTail(output, OUTPUT_LINES.failed, look)];
}
