// Remakes fixtures/streams: replies of the real servers, byte for byte. Run it with `node test/model/record.mjs`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isolate } from '../bench/isolate.mjs';
import { servers } from './servers.mjs';
import { CACHE, setUp } from './setup.mjs';

const model = setUp();
isolate();

const folder = new URL('../../fixtures/streams/', import.meta.url);
const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
const tools = [{ type: 'function', function: { name: 'read', description: 'Read a file.', parameters } }];
const user = (content) => ({ role: 'user', content });

// The smallest model calls a tool only after it has seen a few examples.
const examples = ['one.txt', 'two.txt', 'three.txt'].flatMap((path) => [
  user(`Read ${path}`),
  { role: 'assistant', content: `<tool_call>\n${JSON.stringify({ name: 'read', arguments: { path } })}\n</tool_call>` },
]);
const REQUESTS = {
  text: { messages: [user('What is the capital of France? Answer in one sentence.')] },
  call: { messages: [...examples, user('Read notes.txt')], tools },
};
const ROUTES = [
  ['llama-server', '/v1/chat/completions', 'sse'],
  ['ollama', '/v1/chat/completions', 'sse'],
  ['ollama', '/api/chat', 'ndjson'],
];

mkdirSync(folder, { recursive: true });
for (const [name, path, ending] of ROUTES) {
  const server = await servers[name](model, join(CACHE, 'recording', name));
  for (const [kind, request] of Object.entries(REQUESTS)) {
    const steady = { temperature: 0, options: { temperature: 0 }, stream_options: { include_usage: true } };
    const body = JSON.stringify({ model: server.model, stream: true, ...steady, ...request });
    const response = await fetch(server.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${await response.text()}`);
    writeFileSync(new URL(`${name}-${kind}.${ending}`, folder), await response.text());
  }
  await server.stop();
}
