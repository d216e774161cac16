import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { describeError } from '../src/host/errors.ts';
import { listConversations, type Summary } from '../src/journal/store.ts';
import { formatAgo, formatCost } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

const SHOWN = 20;

function stateLabel({ state, outcome, archived }: Summary): string {
  if (state === 'running') return style.green(state);
  if (state !== 'idle') return style.yellow(state);
  return style.dim(archived ? 'archived' : inertLine(outcome ?? state));
}

function listing(summaries: Summary[], { flags, session }: CommandContext): string {
  if (summaries.length === 0) return 'No conversations here yet.';
  const shown = flags.all ? summaries : summaries.slice(0, SHOWN);
  const rows = shown.map((summary) => [
    summary.id === session?.agent.conversation.id ? style.bold(summary.id) : style.cyan(summary.id),
    inertLine(summary.title),
    stateLabel(summary),
    style.dim(formatAgo(summary.updatedAt)),
    style.dim(summary.usage.costUsd === null ? '' : formatCost(summary.usage.costUsd)),
  ]);
  const more = summaries.length - shown.length;
  return table(rows, { right: [4] }) + (more > 0 ? style.dim(`\n${more} older; --all lists them`) : '');
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const report = (error: unknown): void => context.print(inertLine(describeError(error).message));
  const summaries = listConversations(context.workspace, report).filter(
    ({ archived }) => context.flags.all || !archived,
  );
  return { data: summaries, text: () => listing(summaries, context) };
}
