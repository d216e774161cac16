// A small MCP server: `answer` for any transport, and stdio when run as `node fake-server.mjs KIND`.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const object = (properties = {}) => ({ type: 'object', properties });
const reader = (name, inputSchema = object(), description = `Does ${name}.`) => ({
  name,
  description,
  inputSchema,
  annotations: { readOnlyHint: true },
});
const small = [reader('look'), { name: 'change', description: 'Changes it.', inputSchema: object() }];
const SUBJECTS = ['invoice', 'customer', 'ticket', 'branch', 'image', 'payment', 'report', 'user', 'order', 'webhook'];

export const LONG_NAME = `reports.${'quarterly.'.repeat(7)}export.table`;
const TOOLS = {
  odd: [
    reader(LONG_NAME),
    reader('either', { anyOf: [object({ id: { type: 'number' } }), object({ names: { type: 'array' } })] }),
    reader('tree', object({ child: { $ref: '#' } })),
    reader('broken', { type: 'string' }),
    { description: 'Nameless' },
    ...['flood', 'crash', 'hang', 'grow', 'bad_image', 'environment'].map((name) => reader(name)),
  ],
  loose: [reader('pick', object({ size: { type: ['integer', 'null'], enum: [1, 2], description: 'How many.' } }))],
  excess: Array.from({ length: 5001 }, (_, n) => reader(`tool_${n}`)),
  plenty: Array.from({ length: 5000 }, (_, n) => reader(`tool_${n}`)),
  heavy: [reader('send'), reader('hang'), reader('bloated', object({ a: { description: 'x'.repeat(100_000) } }))],
  many: Array.from({ length: 200 }, (_, n) =>
    reader(
      `${SUBJECTS[n % 10]}_action_${n}`,
      object({ id: { type: 'string', description: 'Which one.' } }),
      n === 155 ? 'Refunds a payment.' : `Carries out step ${n} on one ${SUBJECTS[n % 10]} and reports the outcome.`,
    ),
  ),
};

const text = (value) => ({ content: [{ type: 'text', text: value }] });

function call({ name, arguments: args }, tools, notify) {
  if (name === 'crash') {
    console.error('Error: out of cheese\n    at somewhere (x.js:1)');
    process.exit(3);
  }
  if (name === 'grow') {
    tools.push(reader('newcomer'));
    notify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' });
  }
  if (name === 'send') return { content: Array(args.times).fill(args.block ?? text('x'.repeat(2 ** 20)).content[0]) };
  if (name === 'flood') return text('water\n'.repeat(500_000));
  if (name === 'bad_image') return { content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] };
  if (name === 'environment') return text(JSON.stringify(process.env));
  return name === 'hang' ? undefined : text(`${name} got ${JSON.stringify(args)}`);
}

/** The kind `modern` speaks only the revision that has no handshake. */
export function answer(kind, { id, method, params }, notify) {
  if (id === undefined) return undefined;
  const tools = TOOLS[kind] ?? small;
  const capabilities = { tools: { listChanged: true } };
  const from = Number(params?.cursor ?? 0);
  const results = {
    ...(kind === 'modern'
      ? { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities }) }
      : {
          initialize: () => ({ protocolVersion: '2025-11-25', capabilities, serverInfo: { name: kind, version: '1' } }),
        }),
    'tools/list': () => ({
      tools: tools.slice(from, from + 80),
      ...(tools[from + 80] && { nextCursor: `${from + 80}` }),
    }),
    'tools/call': () => call(params, tools, notify),
  };
  if (!results[method]) return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } };
  const result = results[method]();
  const modern = kind === 'modern' && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
  return result && { jsonrpc: '2.0', id, result: { ...result, ...modern } };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const kind = process.argv[2];
  const log = (pid) => appendFileSync(`${process.env.HOME}/started`, `${kind} ${pid}\n`);
  const send = (message) => message && console.log(JSON.stringify(message));
  log(process.pid);
  if (kind === 'silent') {
    // It never answers, outlasts its input and has a child, like a stuck `npx`.
    log(spawn('sleep', ['600'], { stdio: 'ignore' }).pid);
  } else {
    console.log('Listening on stdio');
    createInterface(process.stdin).on('line', (line) => send(answer(kind, JSON.parse(line), send)));
  }
}
