import { jsonLine, writeLine } from '../src/cli/output.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { conversationId, otherConversationId, skimConversation } from '../src/command/conversation.ts';
import { type Status, statusOf, statusText } from '../src/command/status-report.ts';
import { UserError } from '../src/host/errors.ts';

function currentStatus(context: CommandContext): Status {
  const { workspace, session, args } = context;
  const id = conversationId(context, args[0]);
  const own = session?.agent.conversation;
  return statusOf(workspace, own?.id === id ? own : skimConversation(workspace, id));
}

async function board({
  args,
  flags,
  workspace,
  json,
  signal,
  session,
}: CommandContext): Promise<CommandResult | undefined> {
  if (args[0]) throw new UserError('usage', '--all shows every conversation. Leave out the id, or --all.');
  const { boardRows, boardText, followBoard } = await import('../src/control/board.ts');
  if (!flags.follow) {
    const rows = boardRows(workspace);
    return { data: rows, text: () => boardText(rows) };
  }
  if (session) return session.aside(() => followBoard(workspace, signal).then(() => undefined));
  await followBoard(workspace, signal, json ? (rows) => writeLine(process.stdout, jsonLine(rows)) : undefined);
  signal.throwIfAborted();
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  if (context.flags.all) return board(context);
  if (!context.flags.follow) {
    const status = currentStatus(context);
    return { data: status, text: () => statusText(status) };
  }
  const id = otherConversationId(context, context.args[0]);
  return (await import('../src/cli/follow.ts')).followConversation(context, id);
}
