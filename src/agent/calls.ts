// Runs the calls of one reply: prepare, gate, journal the start, run, journal the result.
import { dirname } from 'node:path';
import { clip } from '../host/clip.ts';
import { describeError, UserError } from '../host/errors.ts';
import { removeDraftsIn, savedCopiesNote } from '../host/replace-file.ts';
import type { ToolResult } from '../journal/events.ts';
import type { ToolCall } from '../journal/messages.ts';
import { type Effect, writtenPaths } from '../policy/effects.ts';
import type { PreparedCall, Tool } from '../tools/tool.ts';
import { argumentsOf, roughSubject } from './arguments.ts';
import type { AllowedCall } from './extension.ts';
import type { RepeatGuard } from './repeats.ts';
import { type Runtime, TurnEnd } from './runtime.ts';
import { outputLimitOf } from './size.ts';

const MOST_AT_ONCE = 8;
const ASK_AGAIN = "Not run: it turned out to need the user's approval. Make the call again to ask.";

type Admitted = AllowedCall & { prepared: PreparedCall };
/** `ending` is set when the user stopped the turn at a question that the running call raised. */
type Finished = { call: ToolCall; subject: string; result: ToolResult; couldChange?: boolean; ending?: TurnEnd };

const failure = (error: unknown): ToolResult => ({ text: describeError(error).message, isError: true });

/** Resolves once the call may run, or with the result that takes its place. */
async function admit(
  runtime: Runtime,
  call: ToolCall,
  tool: Tool | undefined,
  signal: AbortSignal,
): Promise<Admitted | Finished> {
  let subject = roughSubject(call);
  try {
    if (!tool) {
      const names = runtime.conversation.context?.tools.map(({ name }) => name).join(', ');
      throw new UserError('unknown-tool', `There is no tool "${call.name}". The tools are: ${names}.`);
    }
    const prepared = await tool.prepare(argumentsOf(call), { ...runtime, outputLimit: outputLimitOf(runtime.model) });
    const { effects, diff } = prepared;
    subject = prepared.subject;
    const verdict = await runtime.gate({ callId: call.id, tool: call.name, subject, effects, diff }, signal);
    const allowed = { call, prepared, verdict };
    for (const extension of runtime.extensions) await extension.beforeTool?.(allowed, signal);
    return allowed;
  } catch (error) {
    if (error instanceof TurnEnd) throw error;
    return { call, subject, result: failure(error) };
  }
}

async function execute(runtime: Runtime, allowed: Admitted, signal: AbortSignal): Promise<Finished> {
  const { call, prepared, verdict } = allowed;
  const paths = writtenPaths(prepared.effects);
  const writes = paths.length > 0 ? paths : undefined;
  runtime.record({ type: 'tool.started', callId: call.id, tool: call.name, subject: prepared.subject, writes });
  let ending: TurnEnd | undefined;
  async function authorize(subject: string, effects: Effect[]): Promise<void> {
    await runtime.gate({ callId: call.id, tool: call.name, subject, effects }, signal).catch((error) => {
      if (!(error instanceof TurnEnd)) throw error;
      // A call that has started is never taken up again, so the run cannot be saved here. A new call can be.
      if (error.outcome === 'needs-approval') throw new UserError(error.code, ASK_AGAIN);
      ending = error;
      throw error;
    });
  }
  const onOutput = (text: string): void => runtime.emit({ type: 'tool.output', callId: call.id, text });
  const result = await prepared
    .run({ signal, mode: runtime.conversation.mode, needs: verdict.needs, onOutput, authorize })
    .catch((error) => failure(signal.aborted || ending ? new UserError('interrupted', 'Stopped by the user.') : error));
  // Tools keep to the limit themselves; this catches one that does not.
  let text = clip(result.text, 2 * outputLimitOf(runtime.model));
  for (const extension of runtime.extensions) {
    const more = await extension.afterTool?.(allowed, result, signal).catch((error) => failure(error).text);
    if (more) text += `\n\n${more}`;
  }
  return { call, subject: prepared.subject, result: { ...result, text }, couldChange: verdict.risk !== 'read', ending };
}

function finish(runtime: Runtime, { call, subject, result }: Finished): void {
  runtime.record({ type: 'tool.finished', callId: call.id, tool: call.name, subject, ...result });
}

/** A call that the program makes itself, such as a skill's command. The result goes to the caller, not to the model. */
export async function runOwnCall(runtime: Runtime, call: ToolCall, signal: AbortSignal): Promise<ToolResult> {
  const admitted = await admit(runtime, call, await runtime.findTool(call.name), signal);
  const finished = 'result' in admitted ? admitted : await execute(runtime, admitted, signal);
  finish(runtime, finished);
  return finished.result;
}

/** Runs the pending calls in order. Neighbours that change nothing run side by side. */
export async function runPendingCalls(runtime: Runtime, repeats: RepeatGuard, signal: AbortSignal): Promise<void> {
  const running: Promise<Finished>[] = [];
  async function settle(): Promise<void> {
    let ending: TurnEnd | undefined;
    for (const next of running.splice(0)) {
      const finished = await next;
      const warning = repeats.count(finished.call, finished.result, finished.couldChange ?? false);
      if (warning) finished.result.text += `\n\n${warning}`;
      finish(runtime, finished);
      ending ??= finished.ending;
    }
    if (ending) throw ending;
  }

  try {
    for (const { call } of [...runtime.conversation.pending]) {
      const tool = await runtime.findTool(call.name);
      if (!tool?.parallel || running.length === MOST_AT_ONCE) await settle();
      if (signal.aborted) return;
      const admitted = await admit(runtime, call, tool, signal);
      if (signal.aborted) return;
      running.push('result' in admitted ? Promise.resolve(admitted) : execute(runtime, admitted, signal));
      if (!tool?.parallel) await settle();
    }
  } finally {
    await settle();
  }
}

/** Gives every open call a result without running it. One that had started is never run again. */
export function closePendingCalls(runtime: Runtime, why: string): void {
  for (const { call, started } of [...runtime.conversation.pending]) {
    for (const path of started?.writes ?? []) removeDraftsIn(dirname(path));
    const saved = savedCopiesNote(started?.writes ?? []);
    if (saved) runtime.record({ type: 'notice', text: saved });
    const result = started
      ? {
          text: `Outcome unknown: devstation stopped while this ran. ${saved ?? 'Check what it did before you repeat it.'}`,
        }
      : { text: `Not run: ${why}.` };
    finish(runtime, { call, subject: started?.subject ?? roughSubject(call), result: { ...result, isError: true } });
  }
}
