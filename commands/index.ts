import { join, relative } from 'node:path';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { formatDuration, plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { canRedraw, style } from '../src/terminal/style.ts';
import { withheldFromIndex } from '../src/tools/files/withheld.ts';
import { type Match, searchIndex } from '../src/workspace/index/search.ts';
import { type UpdateRequest, withIndex } from '../src/workspace/index/update.ts';

const BAR_WIDTH = 24;
const LONG_JOB = 500;
const REPORT_EVERY_MS = 2_000;
const REPAIRED = 'The index was damaged or came from elsewhere, so it was built again.';

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, signal, args, flags } = context;
  const isWithheld = withheldFromIndex({ workspace, settings: await context.settings() });
  const request = { workspace, signal, isWithheld, rebuild: flags.rebuild === true };
  return withProgress(context, (onProgress) =>
    args.length > 0 ? search({ ...request, onProgress }, args.join(' ')) : update({ ...request, onProgress }),
  );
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

async function withProgress(
  { session, print }: CommandContext,
  work: (onProgress?: UpdateRequest['onProgress']) => Promise<CommandResult>,
): Promise<CommandResult> {
  if (session) {
    // The session keeps its prompt, and with it the only lines that can be redrawn.
    let saidAt = 0;
    return work((done, total) => {
      if (total < LONG_JOB || Date.now() - saidAt < REPORT_EVERY_MS) return;
      saidAt = Date.now();
      print(style.dim(`Indexing ${done} of ${total} files…`));
    });
  }
  if (!canRedraw(process.stderr)) return work();
  const region = (await import('../src/terminal/live-region.ts')).createLiveRegion(process.stderr);
  return work((done, total) => {
    const filled = Math.round((done / total) * BAR_WIDTH);
    const bar = style.cyan('━'.repeat(filled)) + style.dim('─'.repeat(BAR_WIDTH - filled));
    region.update({ live: [`Indexing ${bar} ${done} of ${total} files`] });
  }).finally(region.clear);
}
