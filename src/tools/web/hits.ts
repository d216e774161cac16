// What the search services answer, as one list.
import { createParser } from 'eventsource-parser';
import * as v from 'valibot';
import { attempt } from '../../host/attempt.ts';

export type Hit = { title: string; url: string; text: string };

const words = v.fallback(v.string(), '');
const results = v.array(
  v.object({ title: words, url: words, content: words, description: words, excerpts: v.fallback(v.array(words), []) }),
);
const listing = v.union([
  v.object({ results }),
  v.object({ type: v.literal('search'), web: v.optional(v.object({ results }), { results: [] }) }),
]);
const toolReply = v.union([
  v.object({ error: v.object({ message: v.string() }) }),
  v.object({ result: v.object({ content: v.array(v.object({ text: words })), isError: v.optional(v.boolean()) }) }),
]);

const jsonOf = (text: string): unknown => attempt(() => JSON.parse(text));

function listed(value: unknown): Hit[] | undefined {
  const { success, output } = v.safeParse(listing, value);
  if (!success) return undefined;
  return ('web' in output ? output.web : output).results.map(({ title, url, content, description, excerpts }) => ({
    title,
    url,
    text: content || description.replace(/<\/?strong>/g, '') || excerpts.join('\n'),
  }));
}

/** Exa writes each hit as lines of `Name: value`. Text in another form is passed on whole. */
function written(text: string): Hit[] {
  return text.split(/^(?=Title: )/m).map((block) => ({
    title: /^Title: (.*)/.exec(block)?.[1] ?? '',
    url: /^URL: (\S+)/m.exec(block)?.[1] ?? '',
    text: block.replace(/^(Title: .*|URL: .*|\w+: N\/A|---)$\n?/gm, ''),
  }));
}

/** Throws what the service said when it is an error. */
export function hitsOf(body: string): Hit[] {
  const messages = [jsonOf(body)];
  createParser({ onEvent: ({ data }) => void messages.push(jsonOf(data)) }).feed(`${body}\n\n`);
  const reply = messages.map((message) => v.safeParse(toolReply, message)).find(({ success }) => success);
  if (!reply?.success) {
    const hits = listed(messages[0]);
    if (hits) return hits;
    throw new Error('its answer is not a list of results');
  }
  if ('error' in reply.output) throw new Error(reply.output.error.message);
  const text = reply.output.result.content.map((part) => part.text).join('\n');
  if (reply.output.result.isError) throw new Error(text);
  return listed(jsonOf(text)) ?? written(text).filter((hit) => hit.url || hit.text.trim());
}
