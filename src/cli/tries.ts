// `--tries`: one request, attempted by several agents at once. Each is an ordinary worktree conversation.

import type { CommandContext, CommandResult } from '../command/command.ts';
import { confirmAction } from '../command/confirm.ts';
import { readConversation } from '../command/conversation.ts';
import { merge } from '../command/landing.ts';
import { deleteConversation } from '../control/delete.ts';
import { UserError } from '../host/errors.ts';
import type { Outcome } from '../journal/events.ts';
import { EXIT_CODES, type Receipt } from '../journal/receipt.ts';
import { style } from '../terminal/style.ts';
import { runHeadless } from './headless.ts';
import { attemptAll, type Job, type Try } from './tries/attempts.ts';
import { triesTable } from './tries/table.ts';

const HOPEFUL: Outcome[] = ['done', 'needs-approval', 'check-failed'];
const KEPT = style.dim('Each try stays a conversation, to resume, merge or delete.');

function smallestPassing(tries: Try[]): Try | undefined {
  const lines = ({ change }: Try): number => change.added + change.removed;
  return tries
    .filter(({ passed, change }) => passed && change.files > 0)
    .sort((a, b) => lines(a) - lines(b) || a.change.files - b.change.files || a.durationMs - b.durationMs)[0];
}

/** The most hopeful of the tries' outcomes. */
function outcomeOf(tries: Try[]): Outcome {
  const outcomes = tries.map(({ outcome }) => outcome);
  return HOPEFUL.find((outcome) => outcomes.includes(outcome)) ?? outcomes[0] ?? 'error';
}

/** For what follows the tries: the best one's own model, what is left of the budget, and no -y to answer for the user. */
function afterwards(context: CommandContext, tries: Try[]): CommandContext {
  const spent = tries.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0);
  return {
    ...context,
    flags: { ...context.flags, model: undefined, yes: undefined },
    async settings() {
      const { budget, model, ...rest } = await context.settings();
      return {
        ...rest,
        model: model?.split(',')[0]?.trim(),
        budget: budget && Math.max(budget - spent, Number.MIN_VALUE),
      };
    },
  };
}

async function offerMerge(context: CommandContext, best: Try, tries: Try[]): Promise<string> {
  const { workspace } = context;
  const { data, text } = await merge(context, best.id);
  const others = tries.filter((each) => each !== best);
  context.print(text());
  const question = `Delete ${others.length === 1 ? 'the other try and its' : 'the other tries and their'} unmerged changes?`;
  if (!data.merged || others.length === 0 || !(await confirmAction(context, '', question))) return KEPT;
  for (const { id } of others) await deleteConversation(workspace, readConversation(context, id));
  return `Deleted ${others.map(({ id }) => id).join(', ')}.`;
}

export async function runTries(context: CommandContext, job: Job): Promise<CommandResult> {
  if (!job.input?.text && !job.from) {
    throw new UserError('usage', 'Say what to try, as in: devstation run "fix it" --tries 3 --check "npm test"');
  }
  const tries = await attemptAll(context, job);
  const best = smallestPassing(tries);
  const outcome = context.signal.aborted ? 'interrupted' : outcomeOf(tries);
  const comparison = { best: best?.id ?? null, tries };
  const ending = (text: string): CommandResult => ({
    data: { outcome, ...comparison },
    text: () => text,
    exitCode: EXIT_CODES[outcome],
  });
  if (!context.json) context.print(`${triesTable(tries, best)}\n\n`);
  if (context.signal.aborted) return ending(KEPT);
  if (!best) return ending(`No try passed with a change.\n${KEPT}`);
  if (readConversation(context, best.id).worktree?.github) {
    // Taking it up again offers its pull request.
    const result = await runHeadless(afterwards(context, tries), { id: best.id });
    return { ...result, data: { ...(result.data as Receipt), ...comparison } };
  }
  if (await context.questions()) return ending(await offerMerge(afterwards(context, tries), best, tries));
  return ending(`To merge the smallest: devstation merge ${best.id}\n${KEPT}`);
}
