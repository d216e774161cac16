// The agent's questions, answered by the gate that our own tools pass.
import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { describeError, errorCode, UserError } from '../../host/errors.ts';
import { type Runtime, TurnEnd } from '../runtime.ts';
import { changesOf, effectsOf, subjectOf, toolOf } from './reported-call.ts';
import type { OpenCall, Scribe } from './scribe.ts';

type Answering = { runtime: Runtime; scribe: Scribe; onRefusal(why: { code: string; message: string }): void };

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

async function admit(runtime: Runtime, call: OpenCall, signal: AbortSignal): Promise<void> {
  const { workspace, conversation } = runtime;
  const { report } = call;
  const [tool, subject, effects] = [toolOf(report), subjectOf(report, workspace), effectsOf(report, workspace)];
  const hunks = changesOf(report, workspace).map((change) => change.diff);
  const diff = hunks.join('\n') || undefined;
  // A saved approval is asked for anew, and its answer goes by the call's id.
  const saved = conversation.approval;
  if (saved?.tool === tool && saved.subject === subject && saved.askedAt < (conversation.turn?.startedAt ?? '')) {
    call.id = saved.callId;
  }
  const verdict = await runtime.gate({ callId: call.id, tool, subject, effects, diff, unconfined: true }, signal);
  const input = typeof report.rawInput === 'object' && !Array.isArray(report.rawInput) ? report.rawInput : undefined;
  const allowed = {
    call: { id: call.id, name: tool, arguments: JSON.stringify(input ?? {}) },
    prepared: { subject, effects },
    verdict,
  };
  // An extension that follows the agent's work as a whole is not told of single calls.
  for (const extension of runtime.extensions) if (!extension.beforeAgent) await extension.beforeTool?.(allowed, signal);
}

/** Throws what ends the turn. The agent never gets "always", or later calls would not reach the gate. */
export async function answerRequest(
  { runtime, scribe, onRefusal }: Answering,
  { toolCall, options }: RequestPermissionRequest,
  signal: AbortSignal,
): Promise<RequestPermissionResponse> {
  const choose = (wanted: PermissionOptionKind): RequestPermissionResponse => {
    const option = options.find(({ kind }) => kind === wanted);
    return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
  };
  const call = scribe.take(toolCall);
  call.stage = 'asking';
  try {
    if (choose('allow_once') === CANCELLED) throw new UserError('refused', 'Refused: it cannot be allowed just once.');
    await admit(runtime, call, signal);
    signal.throwIfAborted();
    scribe.start(call);
    return choose('allow_once');
  } catch (error) {
    const isSaved = errorCode(error) === 'needs-approval';
    const isStopped = error instanceof TurnEnd || signal.aborted;
    const text = isStopped ? 'Not run: the turn was stopped.' : describeError(error).message;
    if (!isSaved) scribe.finish(call, { text, isError: true });
    if (error instanceof TurnEnd) throw error;
    if (isStopped) return CANCELLED;
    onRefusal(describeError(error));
    return choose('reject_once');
  }
}
