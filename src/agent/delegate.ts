import { describeError, UserError } from '../host/errors.ts';
import { emptyConversation } from '../journal/conversation.ts';
import type { EventBody, ToolResult } from '../journal/events.ts';
import { fold } from '../journal/fold.ts';
import { stamp } from '../journal/writer.ts';
import { localInstructions } from './extensions/local-instructions.ts';
import type { Gate } from './gate.ts';
import { instructionSections } from './knowledge/sections.ts';
import { work } from './loop.ts';
import { HELPER_CONDUCT, systemText } from './prompt.ts';
import type { Runtime } from './runtime.ts';

const HELPER_TOOLS = ['read', 'search', 'web'];
const MOST_HELPER_STEPS = 40;

/** The same loop, gate and budget on a fresh conversation that is never stored. Only its cost and answer come back. */
export async function runHelper(
  parent: Runtime,
  task: string,
  signal: AbortSignal,
  onProgress: (text: string) => void,
): Promise<ToolResult> {
  const conversation = emptyConversation(`${parent.conversation.id}-helper`);
  function record(body: EventBody): void {
    fold(conversation, stamp(body).event);
    if ('usage' in body) parent.record({ type: 'usage.added', usage: body.usage });
    if (body.type === 'tool.started') onProgress(`${body.tool} ${body.subject}\n`);
  }
  const gate: Gate = (passage, signal) => parent.gate({ ...passage, neverAsk: true }, signal);
  const tools = (parent.conversation.context?.tools ?? []).filter(({ name }) => HELPER_TOOLS.includes(name));
  const host = { ...parent, conversation, record };
  const helper: Runtime = {
    ...parent,
    conversation,
    record,
    emit() {},
    gate,
    settings: { ...parent.settings, maxSteps: Math.min(parent.settings.maxSteps, MOST_HELPER_STEPS) },
    extensions: [...parent.extensions.filter(({ coversHelpers }) => coversHelpers), localInstructions(host)],
    findTool: async (name) => (HELPER_TOOLS.includes(name) ? parent.findTool(name) : undefined),
    steering: [],
  };
  const sections = await instructionSections({ ...host, conversation: parent.conversation });
  record({ type: 'context.set', system: systemText(parent.workspace, sections, HELPER_CONDUCT), tools });
  record({ type: 'turn.started', turn: 1, front: 'run' });
  record({ type: 'user.message', text: task });
  // The model wrote the task, so it names no host.
  conversation.hosts = new Set(parent.conversation.hosts);
  await work(helper, signal).catch((error) => {
    const { maxSteps } = helper.settings;
    const isOutOfSteps = conversation.turn?.steps === maxSteps;
    const why = isOutOfSteps
      ? `It was stopped after ${maxSteps} steps. Give it a narrower task.`
      : describeError(error).message;
    throw new UserError('helper', `The helper did not finish. ${why}`);
  });
  const { answer = '', steps = 0 } = conversation.turn ?? {};
  return { text: answer, summary: steps === 1 ? '1 step' : `${steps} steps` };
}
