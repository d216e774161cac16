// A run that is saved at an agent's question ends that agent, so no call of ours stands behind the approval.
import type { Conversation } from '../../journal/conversation.ts';
import type { Runtime } from '../runtime.ts';

export const CALL_PREFIX = 'agent_';

export const savedApproval = ({ approval }: Readonly<Conversation>): Conversation['approval'] =>
  approval?.callId.startsWith(CALL_PREFIX) ? approval : undefined;

export function dropApproval({ conversation, record }: Pick<Runtime, 'conversation' | 'record'>): void {
  const saved = savedApproval(conversation);
  if (!saved) return;
  const { callId, tool, subject } = saved;
  record({ type: 'tool.finished', callId, tool, subject, text: 'Not run: it was not asked for again.', isError: true });
}
