import { isatty } from 'node:tty';
import type { AgentOptions, Approver } from '../agent/agent.ts';
import { agentOptions } from '../command/agent-options.ts';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { openLive } from '../control/live.ts';
import type { Message } from '../control/message.ts';
import type { Mode, UserInput } from '../journal/events.ts';
import { EXIT_CODES, type Receipt } from '../journal/receipt.ts';
import { joinWhenItComes } from './late-input.ts';
import { jsonLine, writeLine } from './output.ts';

type Job = {
  id?: string;
  input?: UserInput;
  /** Piped text that had not come when the turn began. */
  late?: Promise<string>;
  /** From `send` or `answer`. */
  message?: Message;
  worktree?: AgentOptions['worktree'];
};

/** Progress on stderr, approvals asked there, and the answer as the result's text unless one screen shows both. */
async function humanFront(context: CommandContext) {
  const [{ createView }, { inert }, questions] = await Promise.all([
    import('../terminal/view.ts'),
    import('../terminal/inert.ts'),
    context.questions(),
  ]);
  const streamsAnswer = isatty(1) && isatty(2);
  const view = createView({ stream: process.stderr, answer: streamsAnswer });
  const approver: Approver | undefined =
    questions &&
    (async (request, signal) => {
      const { askApproval } = await import('../terminal/approval.ts');
      await view.suspend();
      return askApproval(questions, request, signal).finally(() => view.resume());
    });
  async function answerText({ answer, outcome }: Receipt): Promise<string> {
    if (streamsAnswer || (outcome !== 'done' && outcome !== 'check-failed')) return '';
    if (!process.stdout.isTTY) return inert(answer);
    const { renderMarkdown } = await import('../terminal/markdown/render.ts');
    return renderMarkdown(answer, process.stdout.columns);
  }
  return { view, approver, answerText };
}

function nextStep({ id, outcome, approval, files }: Receipt, mode: Mode | undefined, canMerge: boolean): string {
  if (outcome === 'done') return canMerge && files.length > 0 ? `To land it: devstation merge ${id}` : '';
  return `To go on: devstation ${approval ? `answer ${id} yes` : `resume ${id}${mode === 'auto' ? ' -y' : ''}`}`;
}

/** One turn with no prompt, ending in a receipt: `run`, and `resume` without a terminal. */
export async function runHeadless(context: CommandContext, job: Job): Promise<CommandResult> {
  const { id, input, late, message, worktree } = job;
  if (!context.json && !id) await (await import('../setup/require-model.ts')).requireModel(context);
  const options = await agentOptions(context);
  const human = context.json ? undefined : await humanFront(context);
  const agent = await openLive({
    ...options,
    worktree: worktree ?? options.worktree,
    flags: context.flags,
    front: 'run',
    id,
    message,
    approver: human?.approver,
  });
  let receipt: Receipt | undefined;
  try {
    if (human) agent.subscribe((event) => human.view.push(event));
    if (isatty(2)) {
      const { attend } = await import('../panes/attend.ts');
      await attend(agent, { ...options, front: 'run', stream: human && process.stderr });
    }
    await agent.useModel();
    if (late) joinWhenItComes(agent, late, () => receipt !== undefined);
    receipt = await agent.runTurn(input, context.signal);
  } finally {
    await human?.view.close();
    await agent.close();
  }
  const error = agent.conversation.turn?.error;
  if (context.json && error) writeLine(process.stderr, jsonLine({ error: error.message, code: error.code }));
  if (human) writeLine(process.stderr, nextStep(receipt, options.mode, !id && !worktree && Boolean(options.worktree)));
  const text = (await human?.answerText(receipt)) ?? '';
  return { data: receipt, text: () => text, exitCode: EXIT_CODES[receipt.outcome] };
}
