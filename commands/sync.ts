import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { carryOutSync, planSync } from '../src/workspace/worktrees/sync.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, signal } = context;
  const sync = await planSync(workspace.root, signal);
  const { branch, remote, incoming, outgoing } = sync;
  const upstream = inertLine(`${remote}/${branch}`);
  const unchanged = { branch, remote, pulled: 0, pushed: 0 };
  if (incoming + outgoing === 0) return { data: unchanged, text: () => `Already in step with ${upstream}.` };
  const moves = (pull: string, push: string): string =>
    [incoming && `${pull} ${plural(incoming, 'commit')}`, outgoing && `${push} ${plural(outgoing, 'commit')}`]
      .filter(Boolean)
      .join(' and ');
  if (!(await confirmAction(context, `This ${moves('pulls', 'pushes')}.`, `Sync with ${upstream}?`))) {
    return { data: unchanged, text: () => 'Nothing was changed.' };
  }
  await carryOutSync(workspace.root, sync, signal);
  return {
    data: { branch, remote, pulled: incoming, pushed: outgoing },
    text: () => `${style.green('✔')} In step with ${upstream}: ${moves('pulled', 'pushed')}.`,
  };
}
