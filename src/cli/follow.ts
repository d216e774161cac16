// One conversation as it is written, seen from another process.
import { constants, getPriority, setPriority } from 'node:os';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { crashAdvice, type Status, statusLine, statusOf } from '../command/status-report.ts';
import type { JournalEvent } from '../journal/events.ts';
import { fold } from '../journal/fold.ts';
import { followJournal } from '../journal/follow.ts';
import { readJournal } from '../journal/read.ts';
import { EXIT_CODES } from '../journal/receipt.ts';
import { journalPath } from '../journal/store.ts';
import { canRedraw } from '../terminal/style.ts';
import { jsonLine, writeLine } from './output.ts';

type Output = { push(event: JournalEvent): void; close(): Promise<void> };

const jsonLines: Output = { push: (event) => writeLine(process.stdout, jsonLine(event)), close: async () => {} };

async function openView(status: () => Status): Promise<Output> {
  const { createView } = await import('../terminal/view.ts');
  const footer = canRedraw(process.stdout) ? () => ({ lines: [statusLine(status())] }) : undefined;
  const view = createView({ stream: process.stdout, footer });
  await view.warmUp();
  view.draw();
  return view;
}

async function follow(context: CommandContext, id: string): Promise<CommandResult> {
  const { workspace, json, signal } = context;
  const path = journalPath(workspace, id);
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

/** Shows the latest turn so far and then each event as it is written. Ends with a `run`, or with the writer. */
export const followConversation = (context: CommandContext, id: string): Promise<CommandResult> =>
  context.session ? context.session.aside(() => follow(context, id)) : follow(context, id);
