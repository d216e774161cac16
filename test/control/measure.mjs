// Times the views against bare Node, and a run with and without followers: node test/control/measure.mjs
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startModelServer } from '../support/model-server.mjs';

const BIN = fileURLToPath(new URL('../../dist/devstation.cjs', import.meta.url));
const ROUNDS = 15;
const STEPS = 40;
const REPLY_MS = 50;
const scratch = mkdtempSync(join(tmpdir(), 'devstation-measure-'));
const env = { PATH: process.env.PATH, HOME: scratch };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const record = (body) => `${JSON.stringify({ ts: new Date().toISOString(), ...body })}\n`;

function journal(steps) {
  const usage = { input: 900, cached: 0, output: 40, costUsd: 0.001 };
  const step = (callId) => {
    const call = { callId, tool: 'shell', subject: 'npm test' };
    const calls = [{ id: callId, name: 'shell', arguments: '{"command":"npm test"}' }];
    return [
      { type: 'assistant.message', text: '', calls, stop: 'end', usage },
      { type: 'tool.started', ...call },
      { type: 'tool.finished', ...call, text: 'ok\n'.repeat(50), command: { command: 'npm test', exitCode: 0 } },
    ];
  };
  const events = [
    { type: 'turn.started', turn: 1, front: 'run' },
    { type: 'user.message', text: 'Fix the failing test' },
    ...Array.from({ length: steps }, (_, index) => step(`call${index}`)).flat(),
    { type: 'turn.ended', outcome: 'done' },
  ];
  return events.map(record).join('');
}

function workspace(conversations, steps) {
  const root = mkdtempSync(join(scratch, 'workspace-'));
  for (let index = 0; index < conversations; index++) {
    const folder = join(root, '.devstation/sessions', `id${1000 + index}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'events.jsonl'), journal(steps));
  }
  return root;
}

function time(args, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, maxBuffer: 2 ** 26 });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

function measureViews(name, cwd) {
  const commands = { node: ['-e', '0'], status: [BIN, 'status'], watch: [BIN, 'watch'], sessions: [BIN, 'sessions'] };
  const first = time(commands.sessions, cwd);
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(commands).map((args) => time(args, cwd)));
  const medians = Object.keys(commands).map((_, index) => median(rounds.map((round) => round[index])));
  const cells = Object.keys(commands).map(
    (command, index) => `${command} ${medians[index].toFixed(0)} ms (${(medians[index] / medians[0]).toFixed(1)}x)`,
  );
  console.log(`${name}: ${cells.join(', ')}; with no cache ${first.toFixed(0)} ms`);
}

/** The time that devstation takes between a reply and its next request. */
async function stepTime(followers) {
  const cwd = workspace(0, 0);
  const start = (args, options) => spawn(process.execPath, [BIN, ...args], { cwd, env, ...options });
  const step = (index) => ({ tool: 'plan', args: { items: [{ text: `Step ${index}`, status: 'doing' }] } });
  const following = [];
  async function whenFollowed() {
    following.push(...Array.from({ length: followers }, () => start(['status', '-f'])));
    await Promise.all(following.map(({ stdout }) => once(stdout, 'data')));
    return step(0);
  }
  const steps = Array.from({ length: STEPS }, (_, index) => ({ ...step(index + 1), delayMs: REPLY_MS }));
  const server = await startModelServer([whenFollowed, ...steps]);
  const model = { DEVSTATION_PROVIDER: 'openai-compatible', DEVSTATION_MODEL: 'test-model' };
  const run = start(['run', 'Go'], {
    env: { ...env, ...model, DEVSTATION_BASE_URL: `${server.url}/v1` },
    stdio: 'ignore',
  });
  await once(run, 'close');
  await server.close();
  for (const follower of following) follower.kill();
  const times = server.main.slice(1).map(({ at }) => at);
  return median(times.slice(1).map((at, index) => at - times[index] - REPLY_MS));
}

try {
  measureViews('One conversation', workspace(1, 10));
  measureViews('2,000 conversations', workspace(2000, 10));
  measureViews('100,000 events', workspace(1, 33_333));
  for (const followers of [0, 20, 0, 20]) {
    console.log(`${followers} followers: ${(await stepTime(followers)).toFixed(1)} ms a step`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
