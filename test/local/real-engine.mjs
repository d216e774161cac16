// Part of `npm run test:model`: the embedded engine itself, with the real library and a real model.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { on } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { CACHE, setUp } from '../model/setup.mjs';
import { startHub } from './hub.mjs';

const dist = (name) => fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));
const { gguf } = setUp();
const home = join(CACHE, 'embedded');
mkdirSync(home, { recursive: true });
const scratch = mkdtempSync(join(home, 'scratch-'));
after(() => [scratch, join(home, 'models')].map((path) => rmSync(path, { recursive: true, force: true })));

// The environment is the caller's, since npm needs it to reach the registry.
async function devstation(args, env) {
  const options = {
    cwd: scratch,
    env: { ...process.env, DEVSTATION_HOME: home, DEVSTATION_PROVIDER: 'local', ...env },
  };
  const child = spawn(process.execPath, [dist('devstation.cjs'), ...args], {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = await Promise.all(
    [child.stdout, child.stderr].map(async (out) => (await out.toArray()).join('')),
  );
  return { stdout, stderr };
}

test('installs the engine, resumes a download, loads the model and answers', async (t) => {
  const hub = await startHub({ 'acme/tiny/tiny-Q8_0.gguf': readFileSync(gguf) });
  t.after(hub.close);
  hub.faults = [{ cutAfter: 50e6 }];
  const login = await devstation(['login', 'local', '--model', 'acme/tiny', '-y'], { HF_ENDPOINT: hub.url });
  assert.equal(hub.downloads.length, 2, login.stderr);
  const run = await devstation(['run', 'Say hello in one word', '--max-steps', '1']);
  const { usage } = JSON.parse(run.stdout);
  assert.ok(usage.input > 0 && usage.output > 0 && usage.costUsd === 0, run.stderr);
});

for (const [part, bytes] of Object.entries({ header: 1000, weights: 50e6 })) {
  test(`a GGUF cut off in its ${part} gets one message`, async () => {
    writeFileSync(join(scratch, 'cut.gguf'), readFileSync(gguf).subarray(0, bytes));
    const { stderr } = await devstation(['run', 'Hello', '--model', './cut.gguf']);
    assert.equal(JSON.parse(stderr).code, 'model-file', stderr);
  });
}

/** The worker alone, so that the prompt can be in another model's format. `wrapper` is code that makes one. */
async function startWorker(t, wrapper) {
  const launcher = `import('node-llama-cpp').then((library) => ({ ...library,
    LlamaChat: function (options) { return new library.LlamaChat({ ...options, chatWrapper: ${wrapper} }); },
  })).then(...require(process.argv[1]).handlers)`;
  const cwd = join(home, 'engine', readdirSync(join(home, 'engine')).sort()[0]);
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc'];
  const child = spawn(process.execPath, ['-e', launcher, dist('local-engine.cjs')], { cwd, stdio });
  t.after(() => child.kill('SIGKILL'));
  async function ask(order, onPiece) {
    child.send(order);
    const pieces = [];
    for await (const [report] of on(child, 'message')) {
      if (['loaded', 'generated', 'failed'].includes(report.type)) return { ...report, pieces };
      pieces.push(report);
      onPiece?.(child);
    }
  }
  assert.equal((await ask({ type: 'load', path: gguf, contextWindow: 2048 })).contextWindow, 2048);
  return ask;
}

const properties = { status: { enum: ['todo', 'done'] }, urgent: { type: 'boolean' } };
const tools = [
  { name: 'mark', description: 'Mark the task.', parameters: { type: 'object', properties, required: ['status'] } },
];
const request = { type: 'generate', system: 'Use the tool.', tools, maxOutput: 80, thoughtTokens: 0 };
const callOf = (id, json, replay) => [
  { role: 'assistant', text: '', calls: [{ id, name: 'mark', arguments: json }], replay },
  { role: 'tool', callId: id, text: 'Marked.' },
];
// A tiny model calls tools only by imitation. These examples break the schema, so only a grammar makes it keep it.
const examples = (segments) =>
  [1, 2, 3, 4, 5, 6].flatMap((n) => [
    { role: 'user', text: 'Mark it.' },
    ...callOf(`c${n}`, '{"status":"finished","colour":"red"}', { data: { segments, rawCalls: [] } }),
  ]);

const FORMATS = {
  "the model's own": { wrapper: "'auto'", opening: [] },
  "Qwen 3.5's": {
    wrapper: "new library.QwenChatWrapper({ variation: '3.5', keepOnlyLastThought: false })",
    opening: [{ type: 'segment', segmentType: 'thought', text: '', ended: true }, '\n'],
  },
};
for (const [format, { wrapper, opening }] of Object.entries(FORMATS)) {
  test(`holds calls to their schema and keeps the prompt, in ${format} format`, async (t) => {
    const ask = await startWorker(t, wrapper);
    const messages = [...examples(opening), { role: 'user', text: 'Mark it.' }];
    let reply;
    for (let tries = 0; tries < 10 && !reply?.arguments?.length; tries++) reply = await ask({ ...request, messages });
    assert.match(
      reply.arguments?.[0] ?? JSON.stringify(reply),
      /^\{"status":"(todo|done)"(,"urgent":(true|false))?\}$/,
    );
    assert.equal(reply.pieces.find(({ type }) => type === 'call').name, 'mark');

    messages.push(...callOf('c7', reply.arguments[0], { data: reply.replay }));
    const { tokens } = await ask({ ...request, messages, maxOutput: 4 });
    t.diagnostic(`${reply.tokens.input} tokens, then ${tokens.input} of which ${tokens.cached} cached`);
    assert.ok(tokens.cached > reply.tokens.input);
  });
}

test('refuses a prompt beyond the window, and goes on after an interruption', async (t) => {
  const ask = await startWorker(t, "'auto'");
  const saying = (text) => ({ ...request, tools: [], messages: [{ role: 'user', text }] });
  assert.equal((await ask(saying('word '.repeat(3000)))).kind, 'overflow');
  const stopped = await ask(saying('Tell a long story.'), (child) => child.send({ type: 'stop' }));
  assert.equal(stopped.type, 'failed');
  assert.equal((await ask({ ...saying('Hello'), maxOutput: 4 })).type, 'generated');
});
