import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { UserError } from '../src/host/errors.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';
import { loadInstructions } from '../src/workspace/instructions/load.ts';
import { standingSources } from '../src/workspace/instructions/sources.ts';
import { createGuard } from '../src/workspace/knowledge/guard.ts';
import { addNote, cleanNote, type Note, readNotes, removeNotes } from '../src/workspace/memory.ts';

const USAGE = 'Use `memory`, `memory add <note>` or `memory remove <number or words>`.';

function noteTable(notes: Note[]): string {
  const rows = notes.map(({ number, date, text }) => [String(number), style.dim(date ?? ''), inertLine(text)]);
  return table(rows, { right: [0], wrap: true });
}

/** Beside the notes, what else a new conversation starts with. */
async function show({ workspace, settings }: CommandContext): Promise<CommandResult> {
  const notes = await readNotes(workspace);
  const guard = createGuard(workspace, (await settings()).deny);
  const { files, problems } = await loadInstructions(workspace, await standingSources(workspace), guard);
  const instructions = [
    ...(files.length > 0 ? [style.dim(inertLine(`Instructions: ${files.map(({ name }) => name).join(', ')}`))] : []),
    ...problems.map((problem) => style.yellow(inertLine(problem))),
  ];
  const paragraphs = [noteTable(notes) || 'No notes yet. Add one with `memory add <note>`.', instructions.join('\n')];
  return { data: notes, text: () => paragraphs.filter(Boolean).join('\n\n') };
}

/** Numbers name notes. Words must be found in exactly one. */
function matching(notes: Note[], wanted: string): Note[] {
  if (/^\d[\d\s,]*$/.test(wanted)) {
    return [...new Set(wanted.match(/\d+/g)?.map(Number))].map((number) => {
      const note = notes[number - 1];
      if (!note) throw new UserError('usage', `There is no note ${number}. \`memory\` lists them.`);
      return note;
    });
  }
  const found = notes.filter(({ text }) => text.toLowerCase().includes(wanted.toLowerCase()));
  if (found.length === 1) return found;
  const numbers = found.map(({ number }) => number).join(', ');
  throw new UserError('usage', numbers ? `Notes ${numbers} all say that. Give a number.` : `No note says "${wanted}".`);
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const { workspace, session } = context;
  const [action, ...words] = context.args;
  const given = words.join(' ').trim();
  if (!action) return show(context);
  if (action === 'add') {
    const { note, isNew } = await addNote(workspace, cleanNote(given));
    // The system text of an open conversation is fixed.
    if (session?.agent.conversation.context) session.agent.record({ type: 'note', text: `Remember: ${note.text}` });
    return { data: note, text: () => `${isNew ? 'Saved as' : 'That is already'} note ${note.number}.` };
  }
  if (action !== 'remove' || !given) throw new UserError('usage', USAGE);
  const removed = await removeNotes(workspace, (notes) => matching(notes, given));
  return { data: removed, text: () => `Removed:\n${noteTable(removed)}` };
}
