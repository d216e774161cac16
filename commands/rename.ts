import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withConversation } from '../src/command/conversation.ts';
import { UserError } from '../src/host/errors.ts';
import { inertLine } from '../src/terminal/inert.ts';

const LONGEST_TITLE = 200;

export async function run(context: CommandContext): Promise<CommandResult> {
  const title = context.args.join(' ').replace(/\s+/g, ' ').trim();
  if (!title || title.length > LONGEST_TITLE) {
    throw new UserError('usage', `Give a title of 1 to ${LONGEST_TITLE} characters.`);
  }
  return withConversation(context, context.flags.id as string | undefined, ({ conversation: { id }, record }) => {
    record({ type: 'title.changed', title });
    return { data: { id, title }, text: () => `Renamed ${id} to “${inertLine(title)}”.` };
  });
}
