// The protocol has one kind of question, the permission request. Approvals and confirmations both use it.

import { resolve } from 'node:path';
import { type AgentContext, methods, type PermissionOption, type ToolCallUpdate } from '@agentclientprotocol/sdk';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { ApprovalAnswer, ApprovalRequest } from '../journal/events.ts';
import { randomId } from '../journal/store.ts';
import { fenced } from '../terminal/fenced.ts';
import { revealed } from '../terminal/inert.ts';
import type { Questions } from '../terminal/questions.ts';
import { diffsOf, textContent } from './calls.ts';

type Editor = { client: AgentContext; sessionId: string };

/** Undefined when the user backs out, the editor fails or the signal aborts. An editor need not answer after that. */
function ask(
  { client, sessionId }: Editor,
  question: { toolCall: ToolCallUpdate; options: PermissionOption[] },
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  return new Promise((answer) => {
    if (signal?.aborted) return answer(undefined);
    const giveUp = (): void => answer(undefined);
    signal?.addEventListener('abort', giveUp);
    client
      .request(methods.client.session.requestPermission, { sessionId, ...question }, { cancellationSignal: signal })
      .then(({ outcome }) => answer(outcome.outcome === 'selected' ? outcome.optionId : undefined))
      .catch(giveUp)
      .finally(() => signal?.removeEventListener('abort', giveUp));
  });
}

export async function askEditor(
  editor: Editor,
  { request, call, workspace }: { request: ApprovalRequest; call: ToolCallUpdate; workspace: Workspace },
  signal: AbortSignal,
): Promise<ApprovalAnswer | undefined> {
  const { diff, reason, critical, scope } = request;
  const path = call.locations?.[0]?.path;
  const change = !diff ? [] : path ? diffsOf(resolve(workspace.cwd, path), diff) : [textContent(fenced(diff, 'diff'))];
  const why = textContent(fenced(revealed(`${critical ? 'Critical: it' : 'It'} ${reason}.`)));
  const yes: PermissionOption[] = [
    { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
    ...(scope ? [{ optionId: 'always', name: `Yes, and allow ${scope}`, kind: 'allow_always' as const }] : []),
  ];
  const no: PermissionOption = { optionId: 'no', name: 'No', kind: 'reject_once' };
  const toolCall = { ...call, title: revealed(call.title ?? ''), content: [why, ...change] };
  const chosen = await ask(editor, { toolCall, options: critical ? [no, ...yes] : [...yes, no] }, signal);
  if (chosen === undefined) return undefined;
  return { answer: chosen === 'yes' || (chosen === 'always' && scope) ? (chosen as 'yes' | 'always') : 'no' };
}

/** For slash commands. The first choice is the one that goes ahead. */
export function editorQuestions(editor: Editor): Questions {
  const cannotAsk = (message: string): Promise<never> =>
    Promise.reject(new UserError('usage', `An editor cannot ask “${message}” Give the answer after the command.`));
  return {
    pick: cannotAsk,
    text: cannotAsk,
    async choose(title, choices, { signal } = {}) {
      const options = choices.map(
        ({ label }, index): PermissionOption => ({
          optionId: String(index),
          name: label,
          kind: index === 0 ? 'allow_once' : 'reject_once',
        }),
      );
      const toolCallId = `question-${randomId()}`;
      const chosen = await ask(editor, { toolCall: { toolCallId, title }, options }, signal);
      const update = { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' } as const;
      await editor.client.notify(methods.client.session.update, { sessionId: editor.sessionId, update });
      return choices.find((_, index) => String(index) === chosen)?.value;
    },
  };
}
