// OpenAI Chat Completions, and the dialects of the services that copy it.
import { createPairing, fieldsFault, firstFault, imageUrlFault, parseObject, toolsFault } from './rules.mjs';
import { halves } from './wire.mjs';

const FIELDS = 'model messages tools tool_choice stream max_tokens reasoning_effort';
const OWN_FIELDS = {
  deepseek: 'stream_options thinking',
  gemini: 'stream_options max_completion_tokens',
  groq: 'stream_options max_completion_tokens',
  mistral: '',
  openrouter: 'stream_options max_completion_tokens reasoning cache_control',
};
const FINISH = { length: 'length', refusal: 'content_filter' };

const error = (message, code = null) => ({ error: { message, type: 'invalid_request_error', code } });

export const openAiErrors = {
  error,
  overflow: (tokens, window) =>
    error(
      `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`,
      'context_length_exceeded',
    ),
};

export const chat = { path: '/chat/completions', ...openAiErrors, faultIn, reply };

function faultIn({ body }, { dialect, issued }) {
  if (body.tools?.length === 0) return 'tools must not be empty';
  const unknown = dialect && fieldsFault(body, `${FIELDS} ${OWN_FIELDS[dialect]}`);
  if (unknown) return unknown;
  if (dialect === 'gemini' && /"type":\[|"enum":\[[^"]|"\$(ref|schema)"/.test(JSON.stringify(body.tools))) {
    return 'a schema has a list of types, a reference, or an enum that is not of strings';
  }
  const pairing = createPairing(dialect === 'mistral' ? /^[a-zA-Z0-9]{9}$/ : /^.{1,40}$/);
  const messageFault = (message, index) => {
    if (message.role === 'tool') {
      return typeof message.content === 'string' ? pairing.result(message.tool_call_id) : 'a tool result must be text';
    }
    const previous = body.messages[index - 1]?.role;
    // Many chat templates insist that roles alternate.
    if (previous === message.role) return `two ${message.role} messages in a row`;
    if (dialect === 'mistral' && previous === 'tool' && message.role === 'user') return 'user after tool';
    if (message.content === null) return 'content must be a string or a list';
    if (!message.content?.length && !message.tool_calls?.length) return `empty ${message.role} message`;
    return (
      pairing.settled() ??
      firstFault(Array.isArray(message.content) ? message.content : [], partFault) ??
      firstFault(message.tool_calls ?? [], ({ id, function: { name, arguments: json } }) =>
        parseObject(json) ? pairing.call(id, name) : `the arguments of ${id} are not a JSON object`,
      ) ??
      (message.role === 'assistant' ? reasoningFault(message, body.model, dialect, issued) : undefined)
    );
  };
  return (
    toolsFault((body.tools ?? []).map(({ function: tool }) => ({ name: tool.name, schema: tool.parameters }))) ??
    firstFault(body.messages, messageFault) ??
    pairing.settled()
  );
}

function partFault(part) {
  if (part.type === 'image_url') return imageUrlFault(part.image_url.url);
  return part.text ? undefined : 'empty text part';
}

function reasoningFault(message, model, dialect, issued) {
  const call = message.tool_calls?.[0];
  const record = issued.get(call?.id);
  const own = record?.model === model ? record.reasoning : undefined;
  if (dialect === 'deepseek') {
    if (typeof message.reasoning_content !== 'string') return 'reasoning_content must be passed back';
    return call && message.reasoning_content !== (own ?? '') ? 'reasoning_content is not as it was sent' : undefined;
  }
  if (dialect === 'gemini' && call) {
    const expected = own ? `signed:${call.id}` : 'skip_thought_signature_validator';
    if (call.extra_content?.google?.thought_signature !== expected) return `${call.id} lacks its thought_signature`;
  }
  if (dialect === 'openrouter' && call) {
    const [detail] = message.reasoning_details ?? [];
    if (detail?.text !== own || (own && !detail.signature)) return 'reasoning_details are not as they were sent';
  }
  if (dialect === 'groq' || dialect === 'mistral') return fieldsFault(message, 'role content tool_calls name');
}

function reasoningDeltas(reasoning, dialect) {
  if (!reasoning) return [];
  const detail = (fields) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  if (dialect === 'openrouter') {
    return [...halves(reasoning).map((text) => ({ reasoning: text, ...detail({ text }) })), detail({ signature: 's' })];
  }
  return halves(reasoning).map((text) => {
    if (dialect === 'mistral') return { content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] };
    return dialect === 'groq' ? { reasoning: text } : { reasoning_content: text };
  });
}

function callDeltas({ id, name, json }, position, { callShape, reasoning }, dialect) {
  if (dialect === 'gemini') {
    const signed = reasoning && position === 0 && { extra_content: { google: { thought_signature: `signed:${id}` } } };
    return [{ id, type: 'function', function: { name, arguments: json }, ...signed }];
  }
  const index = callShape === 'no-index' ? undefined : callShape === 'index-zero' ? 0 : position;
  return [
    { index, id: callShape === 'no-id' ? undefined : id, type: 'function', function: { name, arguments: '' } },
    ...halves(json).map((part) => ({ index, function: { arguments: part } })),
  ];
}

function usageOf({ input, cached, written, output, cost }, dialect) {
  const cache =
    dialect === 'deepseek'
      ? { prompt_cache_hit_tokens: cached }
      : { prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written } };
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output, cost, ...cache };
}

function reply(turn, { model, stream_options }, { dialect, issued, strict }) {
  const { id, text, calls, reasoning } = turn;
  if (calls[0]) issued.set(calls[0].id, { model, reasoning });
  const base = { id: `chatcmpl-${id}`, created: 1, model };
  const usage = usageOf(turn.usage, dialect);
  const sendsUsage = !strict || stream_options?.include_usage || dialect === 'mistral';
  const finish = turn.finishReason ?? FINISH[turn.stop] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
  const chunk = (delta, finish_reason = null) => ({
    ...base,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason }],
  });
  const whole = calls.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: call.json },
  }));
  const message = { role: 'assistant', content: text, tool_calls: calls.length > 0 ? whole : undefined };
  return {
    head: [{ role: 'assistant', content: '' }, ...reasoningDeltas(reasoning, dialect)].map((delta) => chunk(delta)),
    delta: (content) => chunk({ content }),
    failure: (fields) => ({ error: { message: 'The server had an error', code: 502, ...fields } }),
    tail: [
      ...calls.flatMap((call, n) => callDeltas(call, n, turn, dialect)).map((part) => chunk({ tool_calls: [part] })),
      chunk({}, finish),
      ...(sendsUsage ? [{ ...chunk({}), choices: [], usage }] : []),
      '[DONE]',
    ],
    whole: { ...base, object: 'chat.completion', usage, choices: [{ index: 0, finish_reason: finish, message }] },
  };
}
