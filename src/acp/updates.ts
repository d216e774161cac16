// Events as session updates. A stored conversation is replayed through the same code as a live one.

import type { PlanEntry, SessionUpdate, ToolCall } from '@agentclientprotocol/sdk';
import type { Agent } from '../agent/agent.ts';
import { argumentsOf } from '../agent/arguments.ts';
import type { AgentEvent, JournalEvent, PlanItem, ToolResult } from '../journal/events.ts';
import type { ToolCall as ModelCall } from '../journal/messages.ts';
import { fenced } from '../terminal/fenced.ts';
import { contentOf, describeCall, type NamedCall, textContent } from './calls.ts';

type Reporter = {
  push(event: AgentEvent): void;
  /** From the program, not from the model. */
  say(text: string): void;
  describe(call: NamedCall): ToolCall;
  /** The editor shows the prompt that it sent, so the next message is not sent back. */
  skipNextMessage(): void;
};

const STATUS: Record<PlanItem['status'], PlanEntry['status']> = {
  todo: 'pending',
  doing: 'in_progress',
  done: 'completed',
};
/** Each update of a running command repeats the end of its output. */
const LIVE_OUTPUT = { characters: 4000, everyMs: 200 };

function inputOf(call: ModelCall | undefined): unknown {
  try {
    return call && argumentsOf(call);
  } catch {
    return undefined;
  }
}

export function createReporter({ workspace, conversation }: Agent, send: (update: SessionUpdate) => void): Reporter {
  const open = new Map<string, { output: string; timer?: NodeJS.Timeout }>();
  let lastCalls: ModelCall[] = [];
  let isStreamed = false;
  let skipsMessage = false;
  let hasSpoken = false;

  function chunk(from: 'user_message' | 'agent_message' | 'agent_thought', text: string | undefined): void {
    if (!text) return;
    hasSpoken = from === 'agent_message';
    send({ sessionUpdate: `${from}_chunk`, content: { type: 'text', text } });
  }

  const say = (text: string): void => chunk('agent_message', `${hasSpoken ? '\n\n' : ''}${text}\n\n`);
  const describe = (call: NamedCall): ToolCall =>
    describeCall(call, inputOf(lastCalls.find(({ id }) => id === call.callId)), workspace);

  function show(call: NamedCall, state: Partial<ToolCall>): void {
    if (call.tool === 'plan') return;
    hasSpoken = false;
    if (open.has(call.callId)) send({ sessionUpdate: 'tool_call_update', toolCallId: call.callId, ...state });
    else {
      send({ sessionUpdate: 'tool_call', ...describe(call), ...state });
      open.set(call.callId, { output: '' });
    }
  }

  function stream(toolCallId: string, text: string): void {
    const call = open.get(toolCallId);
    if (!call) return;
    call.output = (call.output + text).slice(-LIVE_OUTPUT.characters);
    call.timer ??= setTimeout(() => {
      call.timer = undefined;
      const content = [textContent(fenced(call.output.toWellFormed()))];
      send({ sessionUpdate: 'tool_call_update', toolCallId, content });
    }, LIVE_OUTPUT.everyMs);
  }

  function finish(call: NamedCall & ToolResult): void {
    const { isError, command, plan } = call;
    const status = isError || command?.exitCode ? 'failed' : 'completed';
    show(call, { status, content: contentOf(call, workspace.root), rawOutput: command });
    clearTimeout(open.get(call.callId)?.timer);
    open.delete(call.callId);
    const entries = plan?.map(({ text, status }) => ({
      content: text,
      status: STATUS[status],
      priority: 'medium' as const,
    }));
    if (entries) send({ sessionUpdate: 'plan', entries });
  }

  function reply({ text, reasoning, calls, usage }: Extract<JournalEvent, { type: 'assistant.message' }>): void {
    if (!isStreamed) {
      chunk('agent_thought', reasoning);
      chunk('agent_message', text);
    }
    [lastCalls, isStreamed] = [calls, false];
    const [size, amount] = [conversation.model?.contextWindow, conversation.usage.costUsd];
    const cost = amount === null ? undefined : { amount, currency: 'USD' };
    if (size) send({ sessionUpdate: 'usage_update', used: usage.input + usage.output, size, cost });
  }

  function push(event: AgentEvent): void {
    switch (event.type) {
      case 'user.message':
        if (!skipsMessage) chunk('user_message', event.text);
        skipsMessage = false;
        break;
      case 'text.delta':
      case 'reasoning.delta':
        isStreamed = true;
        chunk(event.type === 'text.delta' ? 'agent_message' : 'agent_thought', event.text);
        break;
      case 'assistant.message':
        reply(event);
        break;
      case 'request.retry':
        say(`${event.reason}. Trying again${isStreamed ? ', from the start of this reply' : ''}.`);
        isStreamed = false;
        break;
      case 'notice':
        say(event.text);
        break;
      case 'approval.requested':
        show(event, { status: 'pending' });
        break;
      case 'tool.started':
        show(event, {
          status: 'in_progress',
          ...(event.writes && { locations: event.writes.map((path) => ({ path })) }),
        });
        break;
      case 'tool.output':
        stream(event.callId, event.text);
        break;
      case 'tool.finished':
        finish(event);
        break;
      case 'check.finished':
      case 'user.command': {
        const { command, exitCode, output: text } = event;
        finish({
          callId: `command-${event.ts}`,
          tool: 'check',
          subject: command,
          text,
          command: { command, exitCode },
        });
        break;
      }
      case 'mode.changed':
        send({ sessionUpdate: 'current_mode_update', currentModeId: conversation.mode });
        break;
      case 'title.changed':
      case 'turn.ended':
        send({ sessionUpdate: 'session_info_update', title: conversation.title, updatedAt: event.ts });
        break;
    }
  }

  return {
    push,
    say,
    describe,
    skipNextMessage() {
      skipsMessage = true;
      hasSpoken = false;
    },
  };
}
