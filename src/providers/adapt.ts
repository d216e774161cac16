// Some refusals concern one dispensable part of a request. Left in, that part would fail every later request too.
import { type Exchange, longestReply } from './endpoint.ts';
import { isOverflow, isOverRate, type Refusal } from './failure.ts';
import { imagesIn } from './history.ts';

/** Changes the endpoint's requests from now on and says how, or returns undefined when that would not help. */
type Remedy = (refusal: Refusal, exchange: Exchange) => string | undefined;

const ABOUT_IMAGES = /image|\bvision|multi-?modal|mmproj|content.{0,20}must be a string/i;
const ABOUT_REPLAY =
  /signature|different conversation|(encrypted|reasoning).content|could not be verified|(reasoning|following)'? item/i;
const ABOUT_EFFORT =
  /effort|(support|invalid|unknown|unrecogni).{0,60}(thinking|reasoning)|(thinking|reasoning).{0,60}(support|permitted)/i;
const DISPENSABLE_FIELDS: Record<string, RegExp> = {
  stream_options: /stream_options/,
  max_tokens: /use .?max_completion_tokens/i,
  'reasoning.summary': /reasoning.summar/,
  eager_input_streaming: /eager_input_streaming/,
};
const MOST_OUTPUT =
  /(?:max_tokens: \d+ > |supports at most |max_(?:completion_)?tokens.? must be less than or equal to .?)(\d+)/;
const AFFORDABLE = /can only afford (\d+)/;
const SHORTEST_USEFUL_REPLY = 1024;

/** Many gateways behind OPENAI_BASE_URL have only the older API. */
const useChat: Remedy = ({ status, body }, { endpoint }) => {
  const lacksApi = endpoint.protocol === 'responses' && [404, 405].includes(status) && !/model/i.test(body);
  if (!lacksApi || !endpoint.urlSource) return undefined;
  endpoint.protocol = 'chat';
  return 'Switching to Chat Completions, since this server has no Responses API';
};

/** Services count the cap, used or not, against the credit and the tokens for a minute. */
const lowerCap: Remedy = (refusal, { endpoint: { facts }, request }) => {
  // Half of the credit leaves some for the next steps.
  const named = Number(MOST_OUTPUT.exec(refusal.body)?.[1]) || Number(AFFORDABLE.exec(refusal.body)?.[1]) >> 1;
  const cap = isOverRate(refusal) ? longestReply(facts) : named;
  if (cap < SHORTEST_USEFUL_REPLY || cap >= (request.maxOutput ?? Number.POSITIVE_INFINITY)) return undefined;
  facts.maxOutput = cap;
  return `Asking for replies of at most ${cap} tokens (${refusal.message})`;
};

const dropFromHistory: Remedy = ({ status, body, message }, { endpoint, request }) => {
  const images = imagesIn(request.messages);
  const replays = request.messages.flatMap((entry) => (entry.role === 'assistant' && entry.replay) || []);
  const dropsImages = images.length > 0 && (status === 413 || ABOUT_IMAGES.test(body));
  if (!dropsImages && !(replays.length > 0 && ABOUT_REPLAY.test(body))) return undefined;
  // Taking an image out edits the history, which voids the signatures over it.
  for (const replay of replays) endpoint.staleReplays.add(replay);
  if (dropsImages) for (const { data } of images) endpoint.refusedImages.add(data);
  return `Leaving out ${dropsImages ? 'images' : 'earlier reasoning'}, which the server refused (${message})`;
};

const dropField: Remedy = ({ body }, { endpoint: { rejectedFields } }) => {
  const [field] =
    Object.entries(DISPENSABLE_FIELDS).find(([name, about]) => !rejectedFields.has(name) && about.test(body)) ?? [];
  if (field) rejectedFields.add(field);
  return field && `Leaving out ${field}, which the server refused`;
};

const dropEffort: Remedy = ({ body, message }, { endpoint }) => {
  const { model, effort } = endpoint;
  if (!effort || !ABOUT_EFFORT.test(body)) return undefined;
  endpoint.effort = undefined;
  return `${model} refused the effort "${effort}" (${message}), so it uses its own default. /effort sets another`;
};

export const adaptTo: Remedy = (refusal, exchange) => {
  const { status } = refusal;
  // An overflow's message may count images and reasoning without objecting to them.
  const isAboutPart = [400, 404, 415, 422, 500].includes(status) ? !isOverflow(refusal) : status === 413;
  for (const remedy of [useChat, lowerCap, ...(isAboutPart ? [dropFromHistory, dropField, dropEffort] : [])]) {
    const change = remedy(refusal, exchange);
    if (change) return change;
  }
  return undefined;
};
