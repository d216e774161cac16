import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { storedConversationId } from '../src/command/conversation.ts';
import { displayPath } from '../src/host/paths.ts';
import type { JournalEvent } from '../src/journal/events.ts';
import { readJournal } from '../src/journal/read.ts';
import { conversationFolder, journalPath } from '../src/journal/store.ts';
import { fenced } from '../src/terminal/fenced.ts';
import { inert, inertLine, inertOutput } from '../src/terminal/inert.ts';

const block = (text: string, language = ''): string => fenced(inertOutput(text), language);

function section(event: JournalEvent): string {
  switch (event.type) {
    case 'user.message':
      return `## You\n\n${event.text}${event.attached ? `\n\n${block(event.attached)}` : ''}\n\n## devstation`;
    case 'assistant.message':
      return event.text.trim();
    case 'tool.finished': {
      if (event.plan)
        return event.plan.map(({ text, status }) => `- [${status === 'done' ? 'x' : ' '}] ${text}`).join('\n');
      const diff = event.changes?.map((change) => change.diff ?? '').join('\n');
      return block(`${event.tool} ${event.subject}\n${diff || event.text}`, diff ? 'diff' : '');
    }
    case 'user.command':
    case 'check.finished':
      return block(`$ ${event.command}\n${event.output}`);
    case 'history.compacted':
      return `*The messages above were compacted to:*\n\n${block(event.text)}`;
    case 'history.rewound':
      return `*Rewound to the start of turn ${event.turn}.*`;
    case 'turn.ended':
      return event.outcome === 'done' ? '' : `*${event.error?.message ?? 'Interrupted.'}*`;
    default:
      return '';
  }
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace } = context;
  const id = storedConversationId(context, context.args[0]);
  const events: JournalEvent[] = [];
  const { title } = readJournal(journalPath(workspace, id), id, (event) => events.push(event)).conversation;
  const markdown = (): string =>
    inert([`# ${inertLine(title) || id}`, ...events.map(section)].filter(Boolean).join('\n\n'));
  if (!context.session) return { data: events, text: markdown };
  // The session has just shown all this, so there it goes to a file.
  const path = join(conversationFolder(workspace, id), `export-${Date.now()}.md`);
  writeFileSync(path, `${markdown()}\n`, { mode: 0o600, flag: 'wx' });
  return { data: { path }, text: () => `Saved ${inertLine(displayPath(workspace, path))}` };
}
