// One run of the built program on a fresh copy of a job's project.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { layOut } from './jobs.mjs';

const BIN = fileURLToPath(new URL('../../dist/devstation.cjs', import.meta.url));

/** `folder` keeps the project with its journal, the home and what the program printed. */
export async function attempt({ job, goal, server, folder, seconds }) {
  const root = join(folder, 'project');
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: join(folder, 'home'),
    LANG: 'C.UTF-8',
    DEVSTATION_PROVIDER: server.provider,
    DEVSTATION_BASE_URL: `${server.url}/v1`,
    DEVSTATION_MODEL: server.model,
  };
  mkdirSync(env.HOME, { recursive: true });
  const isSolved = layOut(job, root, env);

  const startedAt = performance.now();
  // Out of time is a Ctrl-C, so that the run still ends with a receipt.
  const limit = { timeout: seconds * 1000, killSignal: 'SIGINT' };
  const options = { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'], ...limit };
  const child = spawn(process.execPath, [BIN, 'run', goal, '-y'], options);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const elapsed = (performance.now() - startedAt) / 1000;

  writeFileSync(join(folder, 'output.txt'), stdout + stderr);
  if (!stdout) throw new Error(`devstation ended without a receipt: ${stderr}`);
  return { solved: isSolved(), seconds: elapsed, receipt: JSON.parse(stdout), stderr };
}
