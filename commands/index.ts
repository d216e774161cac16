import { join, relative } from 'node:path';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withProgress } from '../src/command/progress.ts';
import { formatDuration, plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { withheldFromIndex } from '../src/tools/files/withheld.ts';
import { type Match, searchIndex } from '../src/workspace/index/search.ts';
import { type UpdateRequest, withIndex } from '../src/workspace/index/update.ts';

const BAR_WIDTH = 24;
const REPAIRED = 'The index was damaged or came from elsewhere, so it was built again.';

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, signal, args, flags } = context;
  const isWithheld = withheldFromIndex({ workspace, settings: await context.settings() });
  return withProgress(context, (show) => {
    const onProgress = (done: number, total: number): void => show(progressLine(done, total));
    const request = { workspace, signal, isWithheld, onProgress, rebuild: flags.rebuild === true };
    return args.length > 0 ? search(request, args.join(' ')) : update(request);
  });
}

function progressLine(done: number, total: number): string {
  const filled = Math.round((done / total) * BAR_WIDTH);
  const bar = style.cyan('━'.repeat(filled)) + style.dim('─'.repeat(BAR_WIDTH - filled));
  return `Indexing ${bar} ${done} of ${total} files`;
}

async function update(request: UpdateRequest): Promise<CommandResult> {
  const start = performance.now();
  const { files, updated, wasDamaged, parts } = await withIndex(request, (index) => index);
  const ms = Math.round(performance.now() - start);
  const bytes = parts.reduce((sum, { segment }) => sum + segment.bytes, 0);
  const outcome = updated
    ? `Indexed ${updated < files ? `${updated} of ` : ''}${plural(files, 'file')} in ${formatDuration(Math.max(ms, 100))}.`
    : `The index is up to date: ${plural(files, 'file')}.`;
  return {
    data: { files, updated, repaired: wasDamaged, bytes, ms },
    text: () => `${wasDamaged ? `${REPAIRED}\n` : ''}${outcome} ${style.dim('`index <words>` searches it.')}`,
  };
}

async function search(request: UpdateRequest, question: string): Promise<CommandResult> {
  const { root, cwd } = request.workspace;
  const { matches, wasDamaged } = await searchIndex(request, question);
  const width = Math.max(...matches.flatMap(({ lines }) => lines.map(({ line }) => String(line).length)));
  const show = ({ path, first, last, lines }: Match): string =>
    [
      style.bold(inertLine(relative(cwd, join(root, path)))) + style.dim(`:${first}-${last}`),
      ...lines.map(({ line, text }) => `  ${style.dim(String(line).padStart(width))}  ${inertLine(text)}`),
    ].join('\n');
  const blocks = matches.length > 0 ? matches.map(show) : ['Nothing matches. Try other words.'];
  return { data: matches, text: () => [...(wasDamaged ? [REPAIRED] : []), ...blocks].join('\n\n') };
}
