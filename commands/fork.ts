import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { storedConversationId } from '../src/command/conversation.ts';
import { forkWithFiles } from '../src/command/forking.ts';
import { UserError } from '../src/host/errors.ts';

async function forkIntoPane({ workspace, signal }: CommandContext, from: string): Promise<CommandResult> {
  const [{ connect }, { openSessions }] = await Promise.all([
    import('../src/panes/connect.ts'),
    import('../src/panes/open.ts'),
  ]);
  const site = { multiplexer: await connect(workspace), workspace, signal };
  // Not `resume`, which would carry on with an unfinished turn that the original may still be running.
  const [pane] = await openSessions(site, { kind: 'right' }, ['fork', from, '--open']);
  return { data: { forkedFrom: from, pane }, text: () => `A copy of ${from} opens in a new pane.` };
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const { flags, session } = context;
  if (flags.pane && flags.open)
    throw new UserError('usage', '--open uses this terminal and --pane a new one. Choose one.');
  const from = storedConversationId(context, context.args[0]);
  if (flags.pane) return forkIntoPane(context, from);
  const id = await forkWithFiles(context.workspace, from);
  if (flags.open && !session) {
    await (await import('../src/repl/session.ts')).startSession(context, { id });
    return undefined;
  }
  await session?.open(id);
  const next = session
    ? `You are in the copy; /resume ${from} goes back.`
    : `Open it with \`devstation resume ${id}\`.`;
  return { data: { id, forkedFrom: from }, text: () => `Forked ${from} as ${id}. ${next}` };
}
