// Runs and measures programs. CPU and memory are summed over every other process in the PID namespace
// that isolate() made, so background daemons count too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isolated } from './isolate.mjs';

const TICK_MS = 10;
const PAGE_MB = 4096 / 2 ** 20;
const FORKED_NOT_EXECED = 0x40; // still shares its parent's memory

function processes() {
  if (!isolated) throw new Error('call isolate() first');
  return readdirSync('/proc').flatMap((pid) => {
    if (!/^\d+$/.test(pid)) return [];
    try {
      const [, name, rest] = readFileSync(`/proc/${pid}/stat`, 'utf8').match(/\((.*)\) (.*)/s);
      const field = ['', '', '', ...rest.split(' ')]; // numbered as in proc(5)
      const ours = +pid === 1 || +pid === process.pid; // only their finished children count
      const own = ours ? 0 : +field[14] + +field[15];
      const rssMb = ours || field[9] & FORKED_NOT_EXECED ? 0 : field[24] * PAGE_MB;
      return {
        pid: +pid,
        name,
        running: !ours && field[3] !== 'Z',
        cpuMs: (own + +field[16] + +field[17]) * TICK_MS,
        rssMb,
      };
    } catch {
      return []; // exited meanwhile
    }
  });
}

/** Cumulative CPU time and current resident memory of everything launched, the terminal excepted. */
export function usage() {
  const all = processes().filter((p) => !p.name.startsWith('tmux'));
  const sum = (key) => all.reduce((total, p) => total + p[key], 0);
  return { cpuMs: sum('cpuMs'), rssMb: sum('rssMb'), count: all.filter((p) => p.rssMb).length };
}

/** Ends whatever the last run left behind. */
export async function endAll() {
  for (;;) {
    const left = processes().filter((p) => p.running);
    if (left.length === 0) return;
    for (const { pid } of left) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {} // exited meanwhile
    }
    await sleep(20);
  }
}

/** Memory is sampled only when `sampleMs` is given, since sampling takes time from the program. */
export async function runHeadless([command, ...args], { cwd, env }, { sampleMs } = {}) {
  const before = usage();
  const startedAt = performance.now();
  const child = spawn(command, args, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 120_000,
    killSignal: 'SIGKILL',
  });
  const streams = Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
  let rssMb = 0;
  const sample = () => {
    rssMb = Math.max(rssMb, usage().rssMb);
  };
  const sampler = sampleMs && setInterval(sample, sampleMs);
  const [code, signal] = await once(child, 'exit').finally(() => clearInterval(sampler));
  const wallMs = performance.now() - startedAt;
  const cpuMs = usage().cpuMs - before.cpuMs;
  await endAll();
  const output = Buffer.concat((await streams).flat()).toString();
  if (code !== 0) throw new Error(`exit ${code ?? signal}: ${output.slice(-600)}`);
  return { startedAt, wallMs, cpuMs, rssMb, output };
}
