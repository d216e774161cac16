// OpenAI Responses, used without stored state.
import { openAiErrors } from './chat.mjs';
import { createPairing, fieldsFault, firstFault, imageUrlFault, toolsFault } from './rules.mjs';
import { halves } from './wire.mjs';

const FIELDS = 'model instructions input tools stream store prompt_cache_key max_output_tokens reasoning include';
const INCOMPLETE = { length: 'max_output_tokens', refusal: 'content_filter' };

export const responses = { path: '/responses', ...openAiErrors, faultIn, reply };

const sealed = (id, model) => `sealed:${id}:${model}`;

function faultIn({ body }, { issued }) {
  if (body.store !== false) return 'store must be false';
  if (body.max_output_tokens < 16) return 'max_output_tokens must be at least 16';
  if (body.prompt_cache_key?.length > 64) return 'prompt_cache_key is too long';
  const { effort } = body.reasoning ?? {};
  if (effort && /^gpt-4/.test(body.model)) return `${body.model} does not support reasoning.effort`;
  if (effort === 'none' && /astra|6\.[1-9]-sol/.test(body.model)) return `${body.model} has no effort none`;
  const pairing = createPairing(/^.{1,64}$/);
  const itemFault = (item, index) => {
    const needed = issued.get(item.id);
    if (needed && !body.input.slice(0, index).some(({ id }) => id === needed)) {
      return `${item.id} was provided without its required reasoning item ${needed}`;
    }
    switch (item.type) {
      case 'reasoning':
        if (item.encrypted_content !== sealed(item.id, body.model)) return `${item.id} could not be verified`;
        return issued.get(body.input[index + 1]?.id) ? undefined : `${item.id} lacks its required following item`;
      case 'function_call':
        // The real service answers, but without the reasoning that follows the changed item.
        return item.id && !item.status ? `${item.id} is not as it was sent` : pairing.call(item.call_id, item.name);
      case 'function_call_output':
        return pairing.result(item.call_id) ?? contentFault(item.output);
      default:
        return (item.role === 'user' ? pairing.settled() : undefined) ?? contentFault(item.content);
    }
  };
  const tools = body.tools ?? [];
  return (
    fieldsFault(body, FIELDS) ??
    firstFault(tools, (tool) => (tool.strict === false ? undefined : `${tool.name} would be made strict`)) ??
    toolsFault(tools.map(({ name, parameters }) => ({ name, schema: parameters }))) ??
    firstFault(body.input, itemFault) ??
    pairing.settled()
  );
}

function contentFault(content) {
  if (typeof content === 'string') return;
  return firstFault(content, (part) => (part.type === 'input_image' ? imageUrlFault(part.image_url) : undefined));
}

function reply({ id, text, calls, reasoning, stop, usage: used }, { model }, { issued }) {
  const thought = reasoning && {
    type: 'reasoning',
    id: `rs_${id}`,
    summary: [{ type: 'summary_text', text: reasoning }],
    encrypted_content: sealed(`rs_${id}`, model),
  };
  const message = text && {
    type: 'message',
    id: `msg_${id}`,
    role: 'assistant',
    status: 'completed',
    phase: calls.length > 0 ? 'commentary' : 'final_answer',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
  const functions = calls.map((call, n) => ({
    type: 'function_call',
    id: `fc_${id}_${n}`,
    call_id: call.id,
    name: call.name,
    arguments: call.json,
    status: stop === 'length' && n === calls.length - 1 ? 'incomplete' : 'completed',
  }));
  const output = [thought, message, ...functions].filter(Boolean);
  if (thought) for (const item of output.slice(1)) issued.set(item.id, thought.id);

  const usage = {
    input_tokens: used.input,
    input_tokens_details: { cached_tokens: used.cached, cache_write_tokens: used.written },
    output_tokens: used.output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: used.input + used.output,
  };
  const status = INCOMPLETE[stop] ? 'incomplete' : 'completed';
  const incomplete_details = INCOMPLETE[stop] ? { reason: INCOMPLETE[stop] } : null;
  const whole = {
    id: `resp_${id}`,
    object: 'response',
    created_at: 1,
    model,
    status,
    incomplete_details,
    output,
    usage,
  };
  const about = (item, type, fields) => ({ type: `response.${type}`, output_index: output.indexOf(item), ...fields });
  const added = (item, blank) => about(item, 'output_item.added', { item: { ...item, ...blank } });
  const done = (item) => about(item, 'output_item.done', { item });
  const delta = (item, kind, delta, fields) => about(item, `${kind}.delta`, { item_id: item.id, delta, ...fields });
  const thoughtEvents = thought && [
    added(thought, { summary: [], encrypted_content: 'unfinished' }),
    ...halves(reasoning).map((part) => delta(thought, 'reasoning_summary_text', part, { summary_index: 0 })),
    done(thought),
  ];
  return {
    head: [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
      ...(thoughtEvents || []),
      ...(message ? [added(message, { status: 'in_progress', content: [] })] : []),
    ],
    delta: (part) => delta(message, 'output_text', part, { content_index: 0 }),
    failure: (fields) => ({
      type: 'response.failed',
      response: {
        ...whole,
        status: 'failed',
        error: { code: 'server_error', message: 'The server failed', ...fields },
      },
    }),
    tail: [
      ...(message ? [done(message)] : []),
      ...functions.flatMap((item) => [
        added(item, { status: 'in_progress', arguments: '' }),
        delta(item, 'function_call_arguments', item.arguments),
        done(item),
      ]),
      { type: `response.${status}`, response: whole },
    ],
    whole,
  };
}
