import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { conversationId } from '../src/command/conversation.ts';
import type { FileChange } from '../src/journal/events.ts';
import { renderCounts } from '../src/terminal/diff.ts';
import { formatAgo, plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';
import { truncate } from '../src/terminal/width.ts';
import { readCheckpoints } from '../src/workspace/checkpoints/history.ts';
import { openStore } from '../src/workspace/checkpoints/store.ts';
import { summarize } from '../src/workspace/checkpoints/summary.ts';

/** `n` is what `undo n` and `diff n` take to reach back to this turn. */
type Row = {
  n: number | null;
  turn: number;
  state: 'saved' | 'undone' | 'missing';
  startedAt: string;
  prompt: string;
  files: FileChange[];
};

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace } = context;
  const checkpoints = await readCheckpoints(workspace, conversationId(context, context.flags.id as string | undefined));
  let inEffect = 0;
  const rows = checkpoints.reverse().map(
    ({ turn, startedAt, prompt, files, changes, isUndone }): Row => ({
      n: isUndone ? null : ++inEffect,
      turn,
      state: isUndone ? 'undone' : changes ? 'saved' : 'missing',
      startedAt,
      prompt,
      files: files ?? summarize(openStore(workspace), changes ?? []),
    }),
  );
  return {
    data: rows,
    text: () => (rows.length > 0 ? listing(rows) : 'No checkpoints: this conversation has changed no files.'),
  };
}

function listing(rows: Row[]): string {
  const cells = rows.map(({ n, turn, state, startedAt, prompt, files }) => {
    const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
    const detail =
      state === 'saved' ? renderCounts({ added: sum('added'), removed: sum('removed') }) : style.yellow(state);
    const changes = `${plural(files.length, 'file')} ${detail}`;
    return [String(n ?? ''), String(turn), formatAgo(startedAt), changes, truncate(inertLine(prompt), 100)];
  });
  const hint = style.dim('`diff n` shows and `undo n` takes back rows 1 to n.');
  return `${table(cells, { head: ['n', 'Turn', 'When', 'Changes', 'Request'], right: [0, 1] })}\n${hint}`;
}
