import type { Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { ApprovalRequest, Mode, Outcome, PlanItem } from '../journal/events.ts';
import type { Usage } from '../journal/messages.ts';
import { type ConversationState, stateOf } from '../journal/store.ts';
import { renderChecklist } from '../terminal/checklist.ts';
import { formatAgo, formatCost, formatTokens, plural } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { columnsOf } from '../terminal/live-region.ts';
import { canRedraw, style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { approvalLines } from '../terminal/transcript/approval.ts';
import { lookOf } from '../terminal/transcript/look.ts';
import { truncate } from '../terminal/width.ts';

export type Status = {
  id: string;
  title: string;
  state: ConversationState;
  /** `outcome`, `error` and `steps` are those of the latest turn. */
  outcome: Outcome | null;
  error: string | null;
  steps: number;
  turns: number;
  model: string | null;
  mode: Mode;
  branch?: string;
  pullRequest?: string;
  /** The calls that have started and have no result. */
  calls: { tool: string; subject: string }[];
  plan: PlanItem[];
  approval: ApprovalRequest | null;
  usage: Usage;
  updatedAt: string | null;
};

const STATE_PAINTS = {
  running: style.cyan,
  'needs-approval': style.yellow,
  paused: style.yellow,
  crashed: style.red,
  idle: String,
};

export function statusOf(workspace: Workspace, conversation: Readonly<Conversation>): Status {
  const { id, title, turn, model, mode, pending, plan, approval, usage, updatedAt } = conversation;
  return {
    id,
    title,
    state: stateOf(workspace, conversation),
    outcome: turn?.outcome ?? null,
    error: turn?.error?.message ?? null,
    steps: turn?.steps ?? 0,
    turns: turn?.number ?? 0,
    model: model?.model ?? null,
    mode,
    branch: conversation.worktree?.branch,
    pullRequest: conversation.worktree?.github?.published?.url,
    calls: pending.flatMap(({ call, started }) => (started ? { tool: call.name, subject: started.subject } : [])),
    plan,
    approval: approval ?? null,
    usage,
    updatedAt: updatedAt || null,
  };
}

export function stateText({ state, outcome }: Pick<Status, 'state' | 'outcome'>): string {
  return STATE_PAINTS[state](state) + (state === 'idle' && outcome ? ` (${inertLine(outcome)})` : '');
}

/** Below a run that is being followed, and at its end. */
export function statusLine(status: Status): string {
  const { id, model, steps, plan, usage } = status;
  const done = plan.filter((item) => item.status === 'done').length;
  const facts = [model, plural(steps, 'step'), plan.length > 0 && `${done} of ${plan.length} done`];
  const details = [...facts, formatCost(usage.costUsd)].flatMap((fact) => (fact ? style.dim(inertLine(fact)) : []));
  return [style.dim(id), stateText(status), ...details].join(lookOf(0, !canRedraw(process.stdout)).marks.separator);
}

export function crashAdvice({ id }: Status): string {
  return `Its process ended in the middle of a turn. To go on: devstation resume ${id}`;
}

export function statusText(status: Status): string {
  const { id, title, state, error, steps, turns, model, mode, calls, plan, approval, usage, updatedAt } = status;
  const look = lookOf(columnsOf(process.stdout), !canRedraw(process.stdout));
  const list = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join(look.marks.separator);
  const tokens = `${formatTokens(usage.input)} tokens in, ${formatTokens(usage.output)} out`;
  const rows = [
    ['State', list(stateText(status), updatedAt && `last event ${formatAgo(updatedAt)}`)],
    ['Cause', state === 'crashed' ? crashAdvice(status) : !approval && error && inertLine(error)],
    ...calls.map(({ tool, subject }) => ['Call', truncate(inertLine(`${tool} ${subject}`), 200)]),
    ['Model', list(inertLine(model ?? 'not chosen yet'), mode !== 'normal' && `${mode} mode`)],
    ['Branch', list(inertLine(status.branch ?? ''), inertLine(status.pullRequest ?? ''))],
    ['Steps', turns > 0 && `${steps} in turn ${turns}`],
    ['Cost', list(usage.costUsd === null ? 'unknown' : formatCost(usage.costUsd), tokens)],
  ].flatMap(([name, value]) => (value ? [[style.dim(String(name)), value]] : []));
  return [
    `${style.bold(inertLine(title) || 'New conversation')}  ${style.dim(id)}`,
    table(rows, { wrap: true }),
    renderChecklist(plan, look.columns, look.plain),
    approval && approvalLines(approval, look).join('\n'),
    approval && `${style.dim('To allow it:')} devstation answer ${id} yes --approval ${inertLine(approval.id ?? '')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
