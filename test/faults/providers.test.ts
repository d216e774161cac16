import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { PATIENT, randomSource, rounds } from '../support/seeded.mjs';

// Each fault costs a real wait before the retry, so several runs wait side by side.
const RUNS = rounds(2, 14);
const FAULTS_PER_RUN = rounds(3, 24);
const textOf = (n) => `Step ${n}: naïve 🙂 text that comes in many small pieces.`;

/** Passes bytes to the model server, and can cut the connection at any byte of the next reply. */
async function startCutter(target) {
  const cutter = { cutAt: Number.POSITIVE_INFINITY };
  const relay = createServer((client) => {
    const server = connect(new URL(target).port, '127.0.0.1');
    client
      .on('error', () => {})
      .on('close', () => server.destroy())
      .pipe(server);
    server.on('error', () => {}).on('close', () => client.end());
    server.on('data', (bytes) => {
      const allowed = Math.min(cutter.cutAt, bytes.length);
      cutter.cutAt -= allowed;
      client.write(bytes.subarray(0, allowed));
      if (allowed < bytes.length) server.destroy();
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  return Object.assign(cutter, { url: `http://127.0.0.1:${relay.address().port}` });
}

async function runThroughFaults(provider, random) {
  const project = await createProject({ provider, git: false });
  const cutter = await startCutter(project.server.url);
  const faults = [
    () => ({ dropAfter: random(8) }),
    () => ({ endAfter: random(8) }),
    () => ({ errorAfter: random(8) }),
    () => ({ status: [408, 429, 500, 503, 529][random(5)] }),
    ...Array(4).fill(() => ({ cutAt: random(3000) })),
  ];
  const faulted = new Set([0]);
  function step({ raw }) {
    const n = new Set(raw.match(/echo \d+ >> log/g)).size;
    const fault = faulted.has(n) || n > FAULTS_PER_RUN ? {} : faults[random(faults.length)]();
    faulted.add(n);
    cutter.cutAt = fault.cutAt ?? Number.POSITIVE_INFINITY;
    if (n > FAULTS_PER_RUN) return { text: 'Done.' };
    return { reasoning: 'Next.', text: textOf(n), chunk: 6, shell: `echo ${n} >> log`, ...fault };
  }
  project.server.load(Array(FAULTS_PER_RUN * 3).fill(step));
  const env = { DEVSTATION_BASE_URL: project.env.DEVSTATION_BASE_URL.replace(project.server.url, cutter.url) };
  const { json } = await project.cli(['run', 'Count', '-y'], { env });

  const numbers = Array.from({ length: FAULTS_PER_RUN + 1 }, (_, n) => n);
  expect(json).toMatchObject({ outcome: 'done', answer: 'Done.' });
  expect(project.read('log')).toBe(`${numbers.join('\n')}\n`);
  const replies = project.events().filter(({ type }) => type === 'assistant.message');
  expect(replies.map(({ text }) => text)).toEqual([...numbers.map(textOf), 'Done.']);
}

test.each(['openai-compatible', 'openai', 'anthropic'])(
  `${RUNS * FAULTS_PER_RUN} faults at random points over %s change nothing in the result`,
  PATIENT,
  async (provider) => {
    await Promise.all(
      Array.from({ length: RUNS }, (_, run) => runThroughFaults(provider, randomSource(run * 31 + provider.length))),
    );
  },
);
