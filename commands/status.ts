import { constants, getPriority, setPriority } from 'node:os';
import { jsonLine, writeLine } from '../src/cli/output.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { conversationId, storedConversationId } from '../src/command/conversation.ts';
import { crashAdvice, type Status, statusLine, statusOf, statusText } from '../src/command/status-report.ts';
import { UserError } from '../src/host/errors.ts';
import { readDigest } from '../src/journal/digest.ts';
import type { JournalEvent } from '../src/journal/events.ts';
import { fold } from '../src/journal/fold.ts';
import { readJournal } from '../src/journal/read.ts';
import { EXIT_CODES } from '../src/journal/receipt.ts';
import { journalPath } from '../src/journal/store.ts';
import { canRedraw } from '../src/terminal/style.ts';

type Output = { push(event: JournalEvent): void; close(): Promise<void> };

const jsonLines: Output = { push: (event) => writeLine(process.stdout, jsonLine(event)), close: async () => {} };

async function openView(status: () => Status): Promise<Output> {
  const { createView } = await import('../src/terminal/view.ts');
  const footer = canRedraw(process.stdout) ? () => ({ lines: [statusLine(status())] }) : undefined;
  const view = createView({ stream: process.stdout, footer });
  await view.warmUp();
  view.draw();
  return view;
}

/** Shows the latest turn so far and then each event as it is written. Ends with a `run`, or with the writer. */
async function follow(context: CommandContext): Promise<CommandResult> {
  const { workspace, json, signal } = context;
  const id = storedConversationId(context, context.args[0]);
  const path = journalPath(workspace, id);
  const { followJournal } = await import('../src/journal/follow.ts');
  let turnSoFar: JournalEvent[] = [];
  const { conversation, offset } = readJournal(path, id, (event) => {
    if (event.type === 'turn.started') turnSoFar = [];
    turnSoFar.push(event);
  });
  const status = (): Status => statusOf(workspace, conversation);
  const output = json ? jsonLines : await openView(status);
  const runEnded = new AbortController();
  function onEvent(event: JournalEvent): void {
    fold(conversation, event);
    output.push(event);
    if (event.type === 'turn.ended' && conversation.turn?.front === 'run') runEnded.abort();
  }
  try {
    for (const event of turnSoFar) output.push(event);
    if (!context.session) yieldToWork();
    await followJournal({ path, offset, onEvent, signal: AbortSignal.any([signal, runEnded.signal]) });
  } finally {
    await output.close();
  }
  const last = status();
  const crashed = last.state === 'crashed';
  return {
    data: { type: 'status', ...last },
    text: () => (crashed ? `\n${statusLine(last)}\n${crashAdvice(last)}` : statusLine(last)),
    exitCode: EXIT_CODES[signal.aborted ? 'interrupted' : crashed ? 'error' : (last.outcome ?? 'done')],
  };
}

/** On a busy machine, the run comes before those who look at it. */
function yieldToWork(): void {
  if (getPriority() < constants.priority.PRIORITY_LOW) setPriority(constants.priority.PRIORITY_LOW);
}

function currentStatus(context: CommandContext): Status {
  const { workspace, session, args } = context;
  const id = conversationId(context, args[0]);
  const own = session?.agent.conversation;
  return statusOf(workspace, own?.id === id ? own : readDigest(journalPath(workspace, id), id).conversation);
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
  const { session, args } = context;
  if (!session) return follow(context);
  if (conversationId(context, args[0]) === session.agent.conversation.id) {
    throw new UserError('usage', 'That is this conversation. Give the id of another one to follow.');
  }
  return session.aside(() => follow(context));
}
