// The session in a real terminal.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { usage } from '../processes.mjs';
import { median, quantile } from '../report.mjs';
import { inTerminal } from '../terminal.mjs';
import { DONE, GOAL } from './headless.mjs';

// Cyrillic appears in no agent's own interface, and in no scripted answer.
const [KEY, ...OTHER_KEYS] = 'жабвгдезиклмнопрстуфхцчшщъыьэюя';
const SETTLE_MS = 5000;
const IDLE_MS = 5000;

const inSession = (agent, use) => inTerminal([agent.bin], agent, use);

/** Repeats `act` every `everyMs` until `test` holds; returns the time at which it did. */
function repeat(terminal, { what, everyMs, act, test }) {
  let actedAt = 0;
  return terminal.until(what, async () => {
    if (await test()) return true;
    if (performance.now() - actedAt < everyMs) return false;
    actedAt = performance.now();
    await act();
  });
}

export async function typeUntilEchoed(terminal, everyMs) {
  let typed = 0;
  const act = () => terminal.type(KEY).then(() => typed++);
  const at = await repeat(terminal, { what: 'a typed key to show', everyMs, act, test: () => terminal.shows(KEY) });
  return { at, typed };
}

/** Waits for the prompt and lets start-up work finish, typing as little as possible. */
async function settle(terminal) {
  const { typed } = await typeUntilEchoed(terminal, 250);
  await sleep(SETTLE_MS / 2);
  await terminal.press('BSpace', typed);
  await sleep(SETTLE_MS / 2);
}

async function typeGoal(terminal) {
  await settle(terminal);
  await terminal.type(GOAL);
  await sleep(500); // Enter straight after the text would be taken for part of a paste
}

function markdown(bytes) {
  let text = '';
  for (let n = 1; text.length < bytes; n++) {
    const code = Array.from(
      { length: 8 },
      (_, i) => `  const value${i} = await load("item-${n}-${i}", { retries: ${i} });`,
    );
    text += `## Part ${n}\n\nStep ${n} changes **the loader** so that \`load()\` retries, and keeps the *old* behaviour for callers that pass no options. It is covered by test ${n}.\n\n`;
    text += `- reads item ${n}\n- checks result ${n}\n\n\`\`\`ts\nexport async function part${n}() {\n${code.join('\n')}\n}\n\`\`\`\n\n`;
  }
  return `${text}${DONE}\n`;
}

const longAnswer = (perSecond) => ({ text: markdown(200_000), chunk: 20, perSecond });

export const openSession = ({ agent }) => inSession(agent, settle);

// Some agents echo keys before they can send anything, so both moments are timed.
export const prompt = ({ agent, server }, args = []) =>
  inTerminal([agent.bin, ...args], agent, async (terminal) => {
    server.load([{ text: DONE }]);
    const echoed = await typeUntilEchoed(terminal, 20);
    const act = () => terminal.press('Enter');
    await repeat(terminal, { what: 'a request', everyMs: 50, act, test: () => server.main.length > 0 });
    return {
      'spawn to echoed key, ms': echoed.at - terminal.startedAt,
      'spawn to first request, ms': server.main[0].at - terminal.startedAt,
    };
  });

export const stream = ({ agent, server }, perSecond) =>
  inSession(agent, async (terminal) => {
    server.load([longAnswer(perSecond)]);
    await typeGoal(terminal);
    const before = { ...usage(), bytes: terminal.bytes, at: performance.now() };
    await terminal.press('Enter');
    let rssMb = 0;
    const shown = () => {
      rssMb = Math.max(rssMb, usage().rssMb);
      return server.main[0]?.doneAt && terminal.shows(DONE);
    };
    const shownAt = await terminal.until('the end of the answer', shown, { everyMs: 20, timeoutMs: 90_000 });
    await sleep(1000); // include the final redraw
    const [request] = server.main;
    return {
      'Enter to request, ms': request.at - before.at,
      'request to last word shown, ms': shownAt - request.at,
      'last delta to last word shown, ms': shownAt - request.doneAt,
      'CPU, ms': usage().cpuMs - before.cpuMs,
      'terminal output, KB': (terminal.bytes - before.bytes) / 1000,
      'peak RSS, MB': rssMb,
      'side requests': server.side.length,
    };
  });

export const idle = ({ agent }) =>
  inSession(agent, async (terminal) => {
    await settle(terminal);
    const before = { ...usage(), bytes: terminal.bytes };
    await sleep(IDLE_MS);
    const after = usage();
    return {
      'RSS, MB': after.rssMb,
      'CPU in 5 s, ms': after.cpuMs - before.cpuMs,
      'terminal output, bytes': terminal.bytes - before.bytes,
      processes: after.count,
    };
  });

const spread = (name, delays) => ({
  [`${name} median, ms`]: median(delays),
  [`${name} p95, ms`]: quantile(delays, 0.95),
  [`${name} worst, ms`]: Math.max(...delays),
});

export const echo = ({ agent, server }) =>
  inSession(agent, async (terminal) => {
    server.load([longAnswer(1000)]);
    await typeGoal(terminal);
    await Promise.all([terminal.writes('loader'), terminal.press('Enter')]);
    const delays = [];
    for (const key of OTHER_KEYS) {
      await sleep(150);
      const typedAt = performance.now();
      const [shownAt] = await Promise.all([terminal.writes(key), terminal.type(key)]);
      delays.push(shownAt - typedAt);
    }
    if (server.main[0].doneAt) throw new Error('the answer ended before the last key was typed');
    return spread('key to echo', delays);
  });

/** A run goes on in one process while `status -f` follows it in a terminal. */
export async function follow({ agent, server }) {
  const words = Array.from({ length: 21 }, (_, n) => `MARK${n}X`);
  const held = [];
  // Each command differs, or the run would be stopped for repeating itself.
  const heldStep = (text, n) => () => new Promise((reply) => held.push(() => reply({ text, shell: `echo ${n}` })));
  // One step more than is let through keeps the run going to the end.
  server.load([...words, DONE].map(heldStep));
  const [command, ...args] = agent.headless(GOAL);
  spawn(command, args, { cwd: agent.cwd, env: agent.env, stdio: 'ignore' });
  for (const end = performance.now() + 60_000; held.length === 0; await sleep(5))
    if (performance.now() > end) throw new Error('the run made no request');

  return inTerminal([agent.bin, 'status', '-f'], agent, async (terminal) => {
    const delays = [];
    for (const [n, word] of words.entries()) {
      await terminal.until('the next request', () => held[n]);
      await sleep(150);
      const [shownAt] = await Promise.all([terminal.writes(word), held[n]()]);
      delays.push(shownAt - server.main[n].doneAt);
    }
    // The first includes the follower's own start.
    return spread('reply to shown', delays.slice(1));
  });
}
