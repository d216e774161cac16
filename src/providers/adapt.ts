// Some refusals concern one dispensable part of a request. Left in, that part would fail every later request too.
import type { Exchange } from './endpoint.ts';
import type { Refusal } from './failure.ts';
import { imagesIn } from './history.ts';

const ABOUT_IMAGES = /image|\bvision|multi-?modal|mmproj|content.{0,20}must be a string/i;
const ABOUT_REPLAY =
  /signature|different conversation|(encrypted|reasoning).content|could not be verified|(reasoning|following)'? item/i;
const DISPENSABLE_FIELDS: Record<string, RegExp> = {
  stream_options: /stream_options/,
  max_tokens: /use .?max_completion_tokens/i,
  'reasoning.summary': /reasoning.summar/,
};

/** Leaves the refused part out from now on and says so, or returns undefined when there is no such part. */
export function adaptTo({ status, body, message }: Refusal, { endpoint, request }: Exchange): string | undefined {
  // Many gateways behind OPENAI_BASE_URL have only the older API.
  if (endpoint.protocol === 'responses' && endpoint.urlSource && [404, 405].includes(status) && !/model/i.test(body)) {
    endpoint.protocol = 'chat';
    return 'Switching to Chat Completions, since this server has no Responses API';
  }
  if (![400, 404, 413, 415, 422, 500].includes(status)) return undefined;
  const images = imagesIn(request.messages);
  const replays = request.messages.flatMap((entry) => (entry.role === 'assistant' && entry.replay) || []);
  const dropsImages = images.length > 0 && (status === 413 || ABOUT_IMAGES.test(body));
  if (dropsImages || (replays.length > 0 && ABOUT_REPLAY.test(body))) {
    // Taking an image out edits the history, which voids the signatures over it.
    for (const replay of replays) endpoint.staleReplays.add(replay);
    if (dropsImages) for (const { data } of images) endpoint.refusedImages.add(data);
    return `Leaving out ${dropsImages ? 'images' : 'earlier reasoning'}, which the server refused (${message})`;
  }
  for (const [field, complaint] of Object.entries(DISPENSABLE_FIELDS)) {
    if (endpoint.rejectedFields.has(field) || !complaint.test(body)) continue;
    endpoint.rejectedFields.add(field);
    return `Leaving out ${field}, which the server refused`;
  }
  return undefined;
}
