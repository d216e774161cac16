// Anthropic Messages. A thinking signature covers the model, system text, tools and all earlier messages.
import { createHash } from 'node:crypto';
import { createPairing, fieldsFault, firstFault, imageFault, parseObject, toolsFault } from './rules.mjs';
import { halves, sse } from './wire.mjs';

const STOPS = { length: 'max_tokens', refusal: 'refusal', pause: 'pause_turn' };

const error = (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } });
const overflow = (tokens, window) => error(`prompt is too long: ${tokens} tokens > ${window} maximum`);

export const messages = { path: '/messages', error, overflow, faultIn, reply };

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

function sign({ model, system, tools, messages }, count, thinking) {
  const covered = [model, system, tools, messages.slice(0, count), thinking];
  const json = JSON.stringify(covered, (key, value) => (key === 'cache_control' ? undefined : value));
  return createHash('sha256').update(json).digest('base64');
}

/** Claude up to 4.5 takes a budget, later ones a level, and the largest recent ones cannot stop thinking. */
function thinkingFault({ model, thinking, output_config: output }) {
  const [, family, major, minor = 0] = /^claude-([a-z]+)-(\d)(?:-(\d)\b)?/.exec(model) ?? [];
  const version = Number(`${major}.${minor}`);
  if (output && !/^(low|medium|high|xhigh|max)$/.test(output.effort)) return `invalid effort ${output.effort}`;
  if (thinking?.budget_tokens < 1024) return 'budget_tokens must be at least 1024';
  const isRefused = {
    enabled: version > 4.5,
    adaptive: version <= 4.5,
    disabled: family === 'fable' || (family !== 'haiku' && version >= 5.5),
  }[thinking?.type];
  return isRefused ? `${model} does not support thinking of type ${thinking.type}` : undefined;
}

function faultIn({ body, raw, headers }) {
  if (!headers['anthropic-version']) return 'the anthropic-version header is required';
  if (!(body.max_tokens > (body.thinking?.budget_tokens ?? 0))) return 'max_tokens must exceed the thinking budget';
  if (raw.match(/"cache_control":/g)?.length > 4) return 'at most 4 blocks may have cache_control';
  if (body.messages[0]?.role !== 'user') return 'the first message must be from the user';
  if (body.messages.at(-1).role === 'assistant') return 'this model does not support prefill';
  const pairing = createPairing(/^[\w-]+$/);
  const blockFault = (block, index) => {
    switch (block.type) {
      case 'thinking':
        if (block.signature === sign(body, index, block.thinking)) return;
        return `messages.${index}: the thinking block is bound to a different conversation`;
      case 'tool_use':
        return block.input?.constructor === Object ? pairing.call(block.id, block.name) : 'input must be an object';
      case 'tool_result':
        if (block.is_error && blocksOf(block.content).some(({ type }) => type !== 'text')) {
          return 'an error result must be text only';
        }
        return pairing.result(block.tool_use_id) ?? firstFault(blocksOf(block.content), contentFault);
      default:
        return (body.messages[index].role === 'user' ? pairing.settled() : undefined) ?? contentFault(block);
    }
  };
  const messageFault = ({ role, content }, index) => {
    if (content.length === 0) return `messages.${index} is empty`;
    if (role === 'assistant' && blocksOf(content).at(-1).type === 'thinking') return 'a message ends in thinking';
    const unanswered = role === 'assistant' ? pairing.settled() : undefined;
    return unanswered ?? firstFault(blocksOf(content), (block) => blockFault(block, index));
  };
  return (
    fieldsFault(body, 'model system tools messages max_tokens stream thinking output_config metadata') ??
    thinkingFault(body) ??
    toolsFault((body.tools ?? []).map(({ name, input_schema }) => ({ name, schema: input_schema }))) ??
    firstFault(blocksOf(body.system), contentFault) ??
    firstFault(body.messages, messageFault) ??
    pairing.settled()
  );
}

function contentFault(block) {
  if (block.type === 'image') return imageFault(block.source.media_type, block.source.data);
  if (block.type === 'text' && !block.text.trim()) return 'text blocks must contain non-whitespace text';
}

function reply({ id, text, calls, reasoning, stop, usage: used }, body) {
  const signature = reasoning && sign(body, body.messages.length, reasoning);
  const thought = reasoning && { type: 'thinking', thinking: reasoning, signature };
  const said = text && { type: 'text', text };
  const uses = calls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: parseObject(json) ?? {} }));
  const content = [thought, said, ...uses].filter(Boolean);
  const stop_reason = STOPS[stop] ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
  const usage = {
    input_tokens: used.input - used.cached - used.written,
    cache_read_input_tokens: used.cached,
    cache_creation_input_tokens: used.written,
    output_tokens: used.output,
  };
  const ending = { stop_reason, stop_sequence: null };
  const whole = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, content, ...ending, usage };
  const about = (block, type, fields) => ({ type: `content_block_${type}`, index: content.indexOf(block), ...fields });
  const start = (block, blank) => about(block, 'start', { content_block: { ...block, ...blank } });
  const delta = (block, kind, fields) => about(block, 'delta', { delta: { type: `${kind}_delta`, ...fields } });
  const thoughtEvents = thought && [
    start(thought, { thinking: '', signature: '' }),
    ...halves(reasoning).map((thinking) => delta(thought, 'thinking', { thinking })),
    delta(thought, 'signature', { signature }),
    about(thought, 'stop'),
  ];
  const opening = { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  return {
    head: [
      { type: 'message_start', message: opening },
      ...(thoughtEvents || []),
      ...(said ? [start(said, { text: '' })] : []),
    ],
    delta: (text) => delta(said, 'text', { text }),
    keepAlive: sse([{ type: 'ping' }]),
    failure: (fields) => ({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded', ...fields } }),
    tail: [
      ...(said ? [about(said, 'stop')] : []),
      ...uses.flatMap((use, n) => [
        start(use, { input: {} }),
        ...halves(calls[n].json).map((partial_json) => delta(use, 'input_json', { partial_json })),
        about(use, 'stop'),
      ]),
      { type: 'message_delta', delta: ending, usage: { output_tokens: used.output } },
      { type: 'message_stop' },
    ],
    whole,
  };
}
