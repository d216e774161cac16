import { refuseStartFlags } from '../src/command/agent-options.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { resumeWhereOpen, resumingTerms } from '../src/control/continue.ts';
import { UserError } from '../src/host/errors.ts';
import { lockHolder } from '../src/host/lock.ts';
import type { UserInput } from '../src/journal/events.ts';
import { readJournal } from '../src/journal/read.ts';
import { receiptOf } from '../src/journal/receipt.ts';
import { conversationFolder, journalPath, listConversations, matchingIds, resolveId } from '../src/journal/store.ts';
import { formatAgo } from '../src/terminal/format.ts';
import { inert, inertLine } from '../src/terminal/inert.ts';
import type { Questions } from '../src/terminal/questions.ts';

/** One word is an id, and so is the first of several if a conversation has it. The rest is the note. */
function split({ args, workspace }: CommandContext): { prefix?: string; input?: UserInput } {
  const [first = '', ...rest] = args;
  const looksLikeId = /^\w+$/.test(first) && (rest.length === 0 || /\d/.test(first));
  const isId = looksLikeId || (first.length >= 3 && matchingIds(workspace, first).length > 0);
  const text = (isId ? rest : args).join(' ').trim();
  return { prefix: isId ? first : undefined, input: text ? { text } : undefined };
}

async function pickConversation(
  context: CommandContext,
  questions: Questions | undefined,
): Promise<string | undefined> {
  const others = listConversations(context.workspace).filter(
    ({ id, archived }) => !archived && id !== context.session?.agent.conversation.id,
  );
  if (others.length === 0) throw new UserError('no-conversation', 'There is no other conversation here yet.');
  const choices = others.map(({ id, title, updatedAt }) => ({
    value: id,
    label: inertLine(title) || id,
    hint: `${id} · ${formatAgo(updatedAt)}`,
  }));
  return questions ? questions.pick('Resume which conversation?', choices, { signal: context.signal }) : others[0]?.id;
}

/** A conversation has one writer. Resolves with the id to open, or undefined when there is nothing more to do. */
async function claim(
  context: CommandContext,
  id: string,
  questions: Questions | undefined,
): Promise<string | undefined> {
  const holder = lockHolder(conversationFolder(context.workspace, id));
  if (!holder || holder === process.pid || !questions) return id;
  const choice = await questions.choose(`Conversation ${id} is open in another terminal.`, [
    { value: 'follow', label: 'Follow it from here' },
    { value: 'fork', label: 'Fork it and work on the copy' },
  ]);
  if (choice === 'fork') return (await import('../src/command/forking.ts')).forkWithFiles(context.workspace, id);
  if (choice === 'follow') await (await import('../src/cli/follow.ts')).followConversation(context, id);
  return undefined;
}

/** A conversation cannot move into a worktree, since its earlier changes and checkpoints are in the checkout. */
async function checkWorktree(context: CommandContext, prefix: string | undefined): Promise<void> {
  const { requireWorktree } = await import('../src/command/worktree.ts');
  const id = resolveId(context.workspace, prefix);
  requireWorktree(context, readJournal(journalPath(context.workspace, id), id).conversation);
}

async function resumeHeadless(
  context: CommandContext,
  id: string,
  input: UserInput | undefined,
): Promise<CommandResult> {
  if (!input && !context.flags.check && !context.flags['open-pr']) {
    const receipt = receiptOf(readJournal(journalPath(context.workspace, id), id).conversation);
    // Finished work needs no request: a script that retries gets the same receipt again.
    if (receipt.outcome === 'done') return { data: receipt, text: () => inert(receipt.answer) };
  }
  return (await import('../src/cli/headless.ts')).runHeadless(resumingTerms(context, id), { id, input });
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const { session, workspace } = context;
  const { prefix, input } = split(context);
  if (context.flags.worktree) await checkWorktree(context, prefix);
  if (context.flags.detach) return (await import('../src/control/detach.ts')).detach(context, 'resume');
  refuseStartFlags(context);
  if (context.flags.tries) {
    return (await import('../src/cli/tries.ts')).runTries(context, { from: resolveId(workspace, prefix), input });
  }
  const lifted = input ? undefined : await resumeWhereOpen(context, prefix);
  if (lifted) return lifted;
  if (!session && (context.json || context.flags['open-pr'] || !process.stdin.isTTY || !process.stdout.isTTY)) {
    return resumeHeadless(context, resolveId(workspace, prefix), input);
  }
  const questions = await context.questions();
  const wanted = session && !prefix ? await pickConversation(context, questions) : resolveId(workspace, prefix);
  const id = wanted && (await claim(context, wanted, questions));
  if (!id) return undefined;
  if (session) {
    await session.open(id);
    if (input || session.agent.conversation.approval) session.send(input);
  } else {
    const { startSession } = await import('../src/repl/session.ts');
    await startSession(resumingTerms(context, id), { id, input, carryOn: true });
  }
  return undefined;
}
