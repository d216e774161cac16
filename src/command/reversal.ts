// What `undo` and `redo` share: show the plan, ask, look again, act, and tell the model.
import { describeError, UserError } from '../host/errors.ts';
import { plural } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { truncate } from '../terminal/width.ts';
import { CAUSES } from '../workspace/checkpoints/causes.ts';
import { blobOf, holdsBytes } from '../workspace/checkpoints/content.ts';
import type { Plan, Problem, Step } from '../workspace/checkpoints/plan.ts';
import type { Reversal } from '../workspace/checkpoints/reversal.ts';
import type { CommandContext, CommandResult } from './command.ts';
import { confirmAction } from './confirm.ts';
import type { Writer } from './conversation.ts';
import { someOf } from './sentences.ts';

const MOST_ROWS = 40;
const WORDS = { undo: { verb: 'Undo', done: 'Undid' }, redo: { verb: 'Redo', done: 'Redid' } };

type Action = 'restore' | 'merge' | 'recreate' | 'delete';
type Outcome = { files: { path: string; action: Action }[]; notRestored: { path: string; reason: string }[] };

export async function carryOut(context: CommandContext, writer: Writer, reversal: Reversal): Promise<CommandResult> {
  const { direction, turns } = reversal;
  const { verb, done } = WORDS[direction];
  const movesHistory = reversal.rewoundAt !== undefined && reversal.rewoundAt === writer.conversation.turn?.number;
  const subject = `${turnsInWords(turns)}${movesHistory ? `, and ${direction === 'undo' ? 'rewind' : 'bring back'} the conversation` : ''}`;

  let plan = await checkedPlan(context, reversal);
  const outcome = outcomeOf(plan);
  const list = listOf(outcome, reversal.byCommand);
  const about = reversal.resumes ? 'The last attempt was cut short.' : truncate(inertLine(reversal.prompt ?? ''), 72);
  const preview = [about && style.dim(about), list].filter(Boolean).join('\n');
  if (!(await confirmAction(context, preview, `${verb} ${subject}?`))) {
    return { data: { turns: [], files: [], notRestored: [] }, text: () => 'Nothing was changed.' };
  }
  if (!context.flags.yes) {
    plan = await checkedPlan(context, reversal);
    if (JSON.stringify(outcomeOf(plan)) !== JSON.stringify(outcome)) {
      throw new UserError(
        'changed',
        `Files changed while the question was open. Nothing was changed; run ${direction} again.`,
      );
    }
  }

  let copies: string | undefined;
  try {
    copies = reversal.apply(plan, () => tellModel(writer, reversal, outcome, movesHistory));
  } catch (error) {
    const { code, message } = describeError(error);
    throw new UserError(code, `${message} Nothing is lost: run ${direction} again to finish.`);
  }
  // The session shows a rewind by itself.
  const history =
    movesHistory && !context.session ? ` The conversation is ${direction === 'undo' ? 'rewound' : 'back'} too.` : '';
  const headline = `${style.green('✔')} ${done} ${turnsInWords(turns)}: ${plural(outcome.files.length, 'file')} changed.${history}`;
  const { warning } = plan;
  const kept =
    copies && style.dim(`In case you saved one of them while a command ran, there are copies in\n${inertLine(copies)}`);
  return {
    data: { turns, ...outcome, copies, warning, [direction === 'undo' ? 'rewound' : 'restored']: movesHistory },
    text: () =>
      [headline, context.flags.yes && list, kept, warning && style.yellow(inertLine(warning))]
        .filter(Boolean)
        .join('\n'),
  };
}

async function checkedPlan(context: CommandContext, { direction, plan: makePlan }: Reversal): Promise<Plan> {
  const plan = await makePlan();
  if (plan.conflicts.length === 0 || context.flags.partial) return plan;
  const conflicts = named(plan.conflicts.map(({ path, cause }) => `${path} (${CAUSES[cause]})`));
  const advice = `Nothing was changed. \`${direction} --partial\` leaves such files as they are and does the rest.`;
  const message = `Cannot ${direction} without losing later work: ${conflicts}. ${advice}`;
  throw new UserError('conflict', plan.warning ? `${message} ${plan.warning}` : message);
}

function actionOf({ before, after, isMerged }: Step): Action {
  if (!blobOf(after)) return 'delete';
  if (!blobOf(before)) return 'recreate';
  return isMerged ? 'merge' : 'restore';
}

function outcomeOf({ steps, conflicts, lost }: Plan): Outcome {
  const explain = ({ path, cause }: Problem): { path: string; reason: string } => ({ path, reason: CAUSES[cause] });
  const fileSteps = steps.filter(holdsBytes);
  return {
    files: fileSteps.map((step) => ({ path: step.path, action: actionOf(step) })),
    notRestored: [...conflicts, ...lost].map(explain),
  };
}

function listOf({ files, notRestored }: Outcome, byCommand: Set<string>): string {
  const changed = files.map(({ path, action }) => {
    const remarks = [action === 'merge' && 'keeps your edits', byCommand.has(path) && 'changed while a command ran'];
    const paint = action === 'delete' ? style.red : style.green;
    return [paint(action), inertLine(path), style.dim(remarks.filter(Boolean).join('; '))];
  });
  const left = notRestored.map(({ path, reason }) => [
    style.yellow('cannot restore'),
    inertLine(path),
    style.dim(reason),
  ]);
  const shortened = (rows: string[][]): string[][] =>
    rows.length > MOST_ROWS
      ? [...rows.slice(0, MOST_ROWS), ['', style.dim(`… ${rows.length - MOST_ROWS} more`)]]
      : rows;
  return table([...shortened(changed), ...shortened(left)], { indent: 2, wrap: true });
}

function tellModel({ record }: Writer, { direction, turns }: Reversal, outcome: Outcome, movesHistory: boolean): void {
  const changed = named(outcome.files.map(({ path, action }) => `${path} (${action}d)`));
  const left = named(outcome.notRestored.map(({ path }) => path));
  const leftover = left && ` These were left as they were: ${left}.`;
  const what = direction === 'undo' ? 'undid' : 'brought back';
  const caution = direction === 'undo' ? ' Do not make those changes again unless asked.' : '';
  const text = `The user ${what} your file changes from ${turnsInWords(turns)}: ${changed || 'no file changed'}.${leftover} Read a file again before you edit it.${caution}`;

  if (movesHistory && direction === 'redo') record({ type: 'history.restored' });
  record({ type: 'note', text });
  if (movesHistory && direction === 'undo') {
    record({ type: 'history.rewound', turn: Math.min(...turns) });
    if (left)
      record({ type: 'note', text: `The conversation was rewound, but later changes to these files remain: ${left}.` });
  }
}

const named = (names: string[]): string => someOf(names, MOST_ROWS);

const turnsInWords = (turns: number[]): string =>
  `${turns.length === 1 ? 'turn' : 'turns'} ${named(turns.map(String))}`;
