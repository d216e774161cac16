import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { conversationId } from '../src/command/conversation.ts';
import { maskEnvironmentOf } from '../src/command/mask-environment.ts';
import { maskSecrets } from '../src/host/secrets.ts';
import { renderDiff } from '../src/terminal/diff.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { CAUSES } from '../src/workspace/checkpoints/causes.ts';
import { changesOf, latestCheckpoints, missingPaths, readCheckpoints } from '../src/workspace/checkpoints/history.ts';
import { patchOf } from '../src/workspace/checkpoints/patch.ts';
import { openStore } from '../src/workspace/checkpoints/store.ts';
import { summarize } from '../src/workspace/checkpoints/summary.ts';

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const { workspace, json, signal } = context;
  const multiplexer = context.flags.overlay && (await (await import('../src/panes/connect.ts')).connect(workspace));
  const id = conversationId(context, context.flags.id as string | undefined);
  const checkpoints = latestCheckpoints(await readCheckpoints(workspace, id), context.args[0]);
  const changes = changesOf(checkpoints);
  const store = openStore(workspace);
  const isForPerson = multiplexer || (!json && (context.session !== undefined || process.stdout.isTTY === true));
  if (isForPerson && !context.session) await maskEnvironmentOf(context, id);
  const patch = await patchOf(store, changes, isForPerson ? 'person' : 'git');
  const omitted = [
    ...patch.omitted.map(({ path, cause }) => ({ path, reason: CAUSES[cause] })),
    ...missingPaths(checkpoints).map((path) => ({ path, reason: CAUSES.missing })),
  ];
  const remarks = omitted.map(({ path, reason }) => `Not shown: ${inertLine(path)} (${reason})`);

  if (!json && !isForPerson) {
    // A patch is exact bytes, so nothing may be added to it or masked in it.
    for (const remark of remarks) process.stderr.write(`${remark}\n`);
    await new Promise((resolve) => process.stdout.write(patch.text, resolve));
    return undefined;
  }
  const text = (): string =>
    [patch.text ? renderDiff(maskSecrets(patch.text)) : 'No changes to show.', ...remarks.map(style.dim)].join('\n');
  if (multiplexer && patch.text) {
    await (await import('../src/panes/open.ts')).openOverlay({ multiplexer, workspace, signal }, text());
    return { data: { overlay: true }, text: () => style.dim('The diff is in an overlay; q closes it.') };
  }
  return { data: json && { files: summarize(store, changes), patch: patch.text, omitted }, text };
}
