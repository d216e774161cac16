// Replies of real llama.cpp and Ollama servers, which test/model/record.mjs recorded.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const TYPES = { sse: 'text/event-stream', ndjson: 'application/x-ndjson' };

async function replay(name, ending) {
  const kinds = ['call', 'text'];
  const server = createServer((request, response) => {
    if (ending === 'ndjson' && request.url === '/api/show') return void response.end('{}');
    if (!/chat(\/completions)?$/.test(request.url)) return void response.writeHead(404).end('{}');
    const recording = readFileSync(
      new URL(`../../fixtures/streams/${name}-${kinds.shift()}.${ending}`, import.meta.url),
    );
    request.resume().on('end', () => response.writeHead(200, { 'content-type': TYPES[ending] }).end(recording));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

// On Ollama the model made its argument up.
const FROM_OLLAMA = { result: 'path is missing', usage: { input: 245, cached: 0, output: 49 } };

test.each([
  ['llama-server', 'sse', 'openai-compatible', { result: 'the notes', usage: { input: 251, cached: 2, output: 36 } }],
  ['ollama', 'sse', 'openai-compatible', FROM_OLLAMA],
  ['ollama', 'ndjson', 'ollama', FROM_OLLAMA],
])("%s's %s streams give a call, an answer and their usage", async (name, ending, provider, { result, usage }) => {
  const env = { DEVSTATION_BASE_URL: await replay(name, ending) };
  const project = await createProject({ provider, env, files: { 'notes.txt': 'the notes\n' } });
  const { json } = await project.cli(['run', 'Read notes.txt']);
  expect(json).toMatchObject({ outcome: 'done', steps: 2, usage });
  expect(json.answer).toMatch(/^The capital of France is Paris.*\.$/);
  expect(project.results()).toMatchObject([{ tool: 'read', text: expect.stringContaining(result) }]);
});
