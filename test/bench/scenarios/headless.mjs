// One-shot runs without a terminal.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runHeadless } from '../processes.mjs';
import { median, quantile } from '../report.mjs';

export const GOAL = 'Do the task';
export const DONE = 'ALLFINISHED';
/** The one file that scripted commands write. */
export const SCRATCH_FILE = 'f.txt';
const LOOP_STEPS = 50;
// A run can be over in under 100 ms, and slower sampling would miss its peak.
const MEMORY_SAMPLE_MS = 2;

/** Has the model call each command and then answer. `written` is what the commands left in the scratch file. */
export async function runScript({ agent, server }, commands, { argv = agent.headless(GOAL), sampleMs } = {}) {
  const file = join(agent.cwd, SCRATCH_FILE);
  server.load([...commands.map((shell) => ({ shell })), { text: DONE }]);
  try {
    const run = await runHeadless(argv, agent, { sampleMs });
    if (!run.output.includes(DONE))
      throw new Error(`no final answer after ${server.main.length} requests: ${run.output.slice(-400)}`);
    return { ...run, requests: server.main, written: existsSync(file) ? readFileSync(file, 'utf8') : '' };
  } finally {
    rmSync(file, { force: true });
  }
}

/** What any Node program pays before its first line runs. */
export async function floor(node, cwd) {
  const place = { cwd, env: {} };
  const { wallMs } = await runHeadless([node, '-e', '0'], place);
  const { rssMb } = await runHeadless([node, '-e', '0'], place, { sampleMs: MEMORY_SAMPLE_MS });
  return { 'node -e 0, ms': wallMs, 'peak RSS, MB': rssMb };
}

export async function version({ agent }) {
  return { '--version, ms': (await runHeadless([agent.bin, '--version'], agent)).wallMs };
}

export async function start(context) {
  const { startedAt, wallMs, cpuMs, requests } = await runScript(context, []);
  const { rssMb } = await runScript(context, [], { sampleMs: MEMORY_SAMPLE_MS });
  return {
    'spawn to first request, ms': requests[0].at - startedAt,
    'answer to exit, ms': startedAt + wallMs - requests[0].doneAt,
    'wall, ms': wallMs,
    'CPU, ms': cpuMs,
    'peak RSS, MB': rssMb,
  };
}

export async function loop(context) {
  const numbers = Array.from({ length: LOOP_STEPS }, (_, i) => i + 1);
  const commands = numbers.map((n) => `echo ${n} >> ${SCRATCH_FILE}`);
  const { written, requests, wallMs, cpuMs } = await runScript(context, commands);
  if (written !== `${numbers.join('\n')}\n`) throw new Error('the commands did not each run once, in order');
  const gaps = numbers.map((n) => requests[n].at - requests[n - 1].doneAt);
  return {
    'per step median, ms': median(gaps),
    'per step p95, ms': quantile(gaps, 0.95),
    'first step, ms': gaps[0],
    'wall, ms': wallMs,
    'CPU, ms': cpuMs,
    'connections opened': new Set(requests.map((request) => request.port)).size,
  };
}
