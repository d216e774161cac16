// Writes what the agent reports into the journal. Its calls stay out of the model's history, where a short note stands
// for each, so that any model can take the conversation over.
import type { PlanEntry, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { clip } from '../../host/clip.ts';
import { maskSecrets, unfinishedSecretLength } from '../../host/secrets.ts';
import type { EventBody, PlanItem, ToolResult } from '../../journal/events.ts';
import { randomId } from '../../journal/store.ts';
import { NO_USAGE } from '../../journal/usage.ts';
import type { Runtime } from '../runtime.ts';
import { resultOf, subjectOf, toolOf, writtenPathsOf } from './reported-call.ts';
import { CALL_PREFIX } from './saved-approval.ts';

export type OpenCall = {
  /** Ours: the agent's own ids start again when it does. */
  id: string;
  report: ToolCallUpdate;
  stage: 'named' | 'asking' | 'started' | 'over';
  /** When it was first named, or else allowed. */
  since: number;
};

export type Scribe = {
  update(update: SessionUpdate): void;
  /** Adds to what is known of a call. */
  take(report: ToolCallUpdate): OpenCall;
  start(call: OpenCall): void;
  finish(call: OpenCall, result: ToolResult): void;
  /** Records the text so far and closes the calls that are still open. */
  settle(stop: 'end' | 'interrupted'): void;
};

type Options = {
  runtime: Runtime;
  /** For events that the agent need not be told of. */
  record(event: EventBody): void;
  /** The agent's running total for its session. */
  onCost(usd: number): void;
  onCallFinished(): void;
};

const STATUS: Record<PlanEntry['status'], PlanItem['status']> = {
  pending: 'todo',
  in_progress: 'doing',
  completed: 'done',
};
const NOTED_SUBJECT = 300;

const newId = (): string => CALL_PREFIX + randomId() + randomId();

export function createScribe({ runtime, record, onCost, onCallFinished }: Options): Scribe {
  const { workspace, emit, extensions } = runtime;
  const calls = new Map<string, OpenCall>();
  let [text, reasoning] = ['', ''];
  const held = { 'text.delta': '', 'reasoning.delta': '' };

  /** Unlike our own model, the agent can read keys. What may be the start of one waits for the next piece. */
  function show(type: keyof typeof held, more: string, isLast = false): void {
    const masked = maskSecrets(held[type] + more);
    const end = masked.length - (isLast ? 0 : unfinishedSecretLength(masked));
    held[type] = masked.slice(end);
    if (end > 0) emit({ type, text: masked.slice(0, end) });
  }

  const named = ({ id, report }: OpenCall): { callId: string; tool: string; subject: string } => ({
    callId: id,
    tool: toolOf(report),
    subject: subjectOf(report, workspace),
  });

  function flush(stop: 'end' | 'interrupted' = 'end'): void {
    if (!text.trim()) return;
    show('text.delta', '', true);
    record({ type: 'assistant.message', text, reasoning: reasoning || undefined, calls: [], stop, usage: NO_USAGE });
    [text, reasoning] = ['', ''];
  }

  function take(report: ToolCallUpdate): OpenCall {
    const known = calls.get(report.toolCallId);
    if (!known) flush();
    const call = known ?? { id: newId(), report, stage: 'named', since: Date.now() };
    const given = Object.entries(report).filter(([, value]) => value != null);
    call.report = { ...call.report, ...Object.fromEntries(given) };
    calls.set(report.toolCallId, call);
    return call;
  }

  function start(call: OpenCall): void {
    if (call.stage === 'asking') call.since = Date.now();
    call.stage = 'started';
    record({ type: 'tool.started', ...named(call) });
  }

  function tellExtensions({ report, stage, since }: OpenCall): void {
    const paths = stage === 'asking' ? [] : writtenPathsOf(report, workspace);
    for (const extension of extensions) extension.afterAgentCall?.({ from: since, to: Date.now(), paths });
  }

  function finish(call: OpenCall, result: ToolResult): void {
    tellExtensions(call);
    const names = named(call);
    flush();
    record({ type: 'tool.finished', ...names, ...result });
    const what = `${names.tool} ${JSON.stringify(clip(names.subject, NOTED_SUBJECT))}`;
    record({ type: 'note', text: `The assistant called ${what}${result.isError ? ', which did not succeed' : ''}.` });
    Object.assign(call, { stage: 'over', report: { toolCallId: call.report.toolCallId } });
  }

  function progress(call: OpenCall): void {
    const { status, kind } = call.report;
    if (call.stage === 'over' || call.stage === 'asking') return;
    if (status === 'completed' || status === 'failed') {
      finish(call, resultOf(call.report, workspace));
      onCallFinished();
    } else if (call.stage === 'named' && status === 'in_progress') start(call);
    else if (call.stage === 'named') emit({ type: 'call.started', tool: toolOf({ toolCallId: '', kind }) });
  }

  function showPlan(entries: PlanEntry[]): void {
    const plan = entries.map(({ content, status }) => ({ text: content, status: STATUS[status] }));
    flush();
    record({ type: 'tool.finished', callId: newId(), tool: 'plan', subject: '', text: '', plan });
  }

  return {
    take,
    start,
    finish,
    update(update) {
      switch (update.sessionUpdate) {
        case 'agent_message_chunk':
          if (update.content.type !== 'text') break;
          text += update.content.text;
          show('text.delta', update.content.text);
          break;
        case 'agent_thought_chunk':
          if (update.content.type !== 'text') break;
          reasoning += update.content.text;
          show('reasoning.delta', update.content.text);
          break;
        case 'tool_call':
        case 'tool_call_update':
          progress(take(update));
          break;
        case 'plan':
          showPlan(update.entries);
          break;
        case 'usage_update':
          if (update.cost?.currency === 'USD') onCost(update.cost.amount);
          break;
      }
    },
    settle(stop) {
      flush(stop);
      const unknown = { text: 'Outcome unknown: the agent reported no result.', isError: true };
      for (const call of calls.values()) {
        if (call.stage === 'started') finish(call, unknown);
        else if (call.stage !== 'over') tellExtensions(call);
      }
    },
  };
}
