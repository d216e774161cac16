import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { describeError } from '../src/host/errors.ts';
import type { Workspace } from '../src/host/paths.ts';
import { listConversations, type Summary } from '../src/journal/store.ts';
import { renderSize } from '../src/terminal/diff.ts';
import { formatAgo, formatCost } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';
import type { Size } from '../src/workspace/worktrees/work.ts';

const SHOWN = 20;
/** Each worktree takes a few git processes. */
const AT_ONCE = 8;

function stateLabel({ state, outcome, archived }: Row): string {
  if (state === 'running') return style.green(state);
  if (state !== 'idle') return style.yellow(state);
  return style.dim(archived ? 'archived' : inertLine(outcome ?? state));
}

/** `change` is what the branch adds to its base, committed or not. Null when its worktree cannot be read. */
type Row = Omit<Summary, 'worktree'> & { branch?: string; path?: string; change?: Size | null };

async function rowOf(workspace: Workspace, { worktree, ...summary }: Summary): Promise<Row> {
  if (!worktree) return summary;
  const { surveyWorktree } = await import('../src/workspace/worktrees/survey.ts');
  return { ...summary, ...(await surveyWorktree(workspace, { id: summary.id, worktree })) };
}

/** The branch is named after the id, so the title gets its room. */
function worktreeCell({ branch, change }: Row): string {
  if (!branch) return '';
  return change ? `${style.dim('worktree:')} ${renderSize(change)}` : style.yellow('no worktree');
}

function listing(shown: Row[], more: number, { session }: CommandContext): string {
  if (shown.length === 0) return 'No conversations here yet.';
  const rows = shown.map((row) => [
    row.id === session?.agent.conversation.id ? style.bold(row.id) : style.cyan(row.id),
    inertLine(row.title) || style.dim('no title'),
    stateLabel(row),
    style.dim(formatAgo(row.updatedAt)),
    style.dim(row.usage.costUsd === null ? '' : formatCost(row.usage.costUsd)),
    worktreeCell(row),
  ]);
  return table(rows, { right: [4] }) + (more > 0 ? style.dim(`\n${more} older; --all lists them`) : '');
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, flags, json } = context;
  const report = (error: unknown): void => context.print(inertLine(describeError(error).message));
  const summaries = listConversations(workspace, report).filter(({ archived }) => flags.all || !archived);
  const wanted = flags.all || json ? summaries : summaries.slice(0, SHOWN);
  const rows: Row[] = [];
  for (let at = 0; at < wanted.length; at += AT_ONCE) {
    rows.push(...(await Promise.all(wanted.slice(at, at + AT_ONCE).map((summary) => rowOf(workspace, summary)))));
  }
  return { data: rows, text: () => listing(rows, summaries.length - rows.length, context) };
}
