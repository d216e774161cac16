// Ollama's own API. Its compatible one cannot set the window, and drops old messages without saying so.
import type { Message } from '../../journal/messages.ts';
import { rootOf } from '../address.ts';
import type { Endpoint, Exchange } from '../endpoint.ts';
import { parseObject } from '../json.ts';
import { inspectOllama } from '../local-servers.ts';
import { createSifter } from '../sifter.ts';
import { streamEvents } from '../transport.ts';
import { send as sendCompatible } from './chat.ts';
import { functionTools, withImagesFromUser } from './chat-request.ts';

type Line = {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: object } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
};

export async function send(exchange: Exchange): Promise<void> {
  const { endpoint, request, draft, signal } = exchange;
  if (!endpoint.inspection) {
    if (!(await inspectOllama(endpoint, signal))) {
      // The compatible API gives the reason (no server, no such model), or is all that a gateway lets through.
      await sendCompatible(exchange);
      endpoint.protocol = 'chat';
      return;
    }
    endpoint.inspection = Promise.resolve();
  }
  const sifter = createSifter(draft, request.tools);
  await streamEvents<Line>(exchange, {
    url: `${rootOf(endpoint)}/api/chat`,
    body: {
      model: endpoint.model,
      messages: [{ role: 'system', content: request.system }, ...wireMessages(request.messages)],
      tools: functionTools(request.tools),
      think: thinkingLevel(endpoint),
      truncate: false,
      shift: false,
      options: { num_ctx: endpoint.facts.contextWindow, num_predict: request.maxOutput },
    },
    onEvent({ message, done, done_reason, prompt_eval_count: input = 0, eval_count: output = 0 }) {
      draft.think(message?.thinking ?? '');
      sifter.push(message?.content ?? '');
      for (const { id, function: call } of message?.tool_calls ?? []) {
        draft.startCall(call.name, id).arguments = JSON.stringify(call.arguments ?? {});
      }
      if (!done) return;
      draft.tokens = { input, cached: 0, written: 0, output };
      draft.stop = done_reason === 'length' ? 'length' : 'end';
    },
  });
  sifter.finish();
  if (draft.reasoning && draft.calls.length > 0) draft.replay = { thinking: draft.reasoning };
}

const thinkingLevel = ({ effort, model }: Endpoint): boolean | string | undefined =>
  effort && (model.includes('gpt-oss') ? effort : effort !== 'none');

function wireMessages(messages: Message[]): object[] {
  const names = new Map<string, string>();
  return withImagesFromUser(messages).map((message) => {
    const { role, text: content } = message;
    if (role === 'user') return { role, content, images: message.images?.map(({ data }) => data) };
    if (role === 'tool') return { role, content, tool_call_id: message.callId, tool_name: names.get(message.callId) };
    const tool_calls = message.calls.map(({ id, name, arguments: json }) => {
      names.set(id, name);
      return { id, function: { name, arguments: parseObject(json) } };
    });
    return { role, content, tool_calls, ...(message.replay?.data as object) };
  });
}
