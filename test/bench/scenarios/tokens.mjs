// What the first request costs, and whether later ones can be served from a provider's cache.
import { readlinkSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { runScript, SCRATCH_FILE } from './headless.mjs';

/** What the model reads, in order, without the cache markers that clients move along each turn. */
function promptParts(body) {
  const plain = (key, value) => {
    if (key === 'cache_control') return undefined;
    // A string is turned into a single text block when it has to carry the marker.
    return key === 'content' && value?.length === 1 && value[0].type === 'text' ? value[0].text : value;
  };
  const json = (part) => JSON.stringify(part ?? '', plain);
  return [body.tools, body.system ?? body.instructions, ...(body.messages ?? body.input)].map(json);
}

function textOf(value) {
  if (typeof value === 'string') return value;
  return Array.isArray(value) ? value.map(textOf).join('\n') : value ? textOf(value.content ?? value.text) : '';
}

export async function tokens(context) {
  const edits = Array.from({ length: 10 }, (_, i) => `echo ${i} >> ${SCRATCH_FILE}`);
  await runScript(context, ['readlink /proc/self/ns/mnt', ...edits]);
  const { main, side } = context.server;
  const { body } = main[0];
  const tools = countTokens(JSON.stringify(body.tools));
  const text = countTokens(textOf([body.system ?? body.instructions, body.messages ?? body.input]));
  const parts = main.map((request) => promptParts(request.body));
  const stable = parts.slice(1).filter((next, i) => parts[i].every((part, j) => part === next[j]));
  return {
    'first request, tokens': tools + text,
    'of which tool schemas': tools,
    tools: body.tools.flatMap((tool) => tool.tools ?? tool).length,
    'side requests': side.length,
    'requests extending the last': `${stable.length}/${main.length - 1}`,
    'command in own mount namespace': main[1].raw.includes(readlinkSync('/proc/self/ns/mnt')) ? 'no' : 'yes',
  };
}
