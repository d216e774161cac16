// Times a tick with nothing due against `node -e 0`, interleaved, with 1 schedule and with 200.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROUNDS = 41;
const program = fileURLToPath(new URL('../../dist/devstation.cjs', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'devstation-tick-'));
const project = mkdtempSync(join(home, 'project-'));
const schedules = join(home, '.devstation/schedules');
const env = { HOME: home, PATH: home, DEVSTATION_BASE_URL: 'http://127.0.0.1:9/v1', DEVSTATION_MODEL: 'unused' };

function time(...args) {
  const start = performance.now();
  execFileSync(process.execPath, args, { env, cwd: project });
  return performance.now() - start;
}

function compare(label) {
  const rounds = Array.from({ length: ROUNDS }, () => [time('-e', '0'), time(program, 'schedule', 'tick')]);
  const [bare, tick] = [0, 1].map((side) => rounds.map((round) => round[side]).sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(`${label}: ${tick.toFixed(1)} ms, node -e 0 ${bare.toFixed(1)} ms, ratio ${(tick / bare).toFixed(2)}`);
}

// A stand-in, so that nothing is registered.
writeFileSync(join(home, 'crontab'), '#!/bin/sh\nif [ "$1" = - ]; then /bin/cat >/dev/null; fi\n', { mode: 0o755 });
const timing = ['--every-days', '1', '--at', '9am', '--start-date', '2999-01-01'];
time(program, 'schedule', 'add', 'Report', '--name', 's0', '--no-worktree', ...timing);
compare('1 schedule');
for (let count = 1; count < 200; count++)
  cpSync(join(schedules, 's0'), join(schedules, `s${count}`), { recursive: true });
rmSync(join(schedules, 'quiet.json'));
compare('200 schedules');
rmSync(home, { recursive: true });
