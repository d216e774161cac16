// One writer for a folder. Each claimant makes a file named after itself and then looks for living rivals,
// so taking over from a killed process has no race.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { errorCode, UserError } from './errors.ts';

const CLAIM = /^lock-(\d+)-(\d+)$/;

/** Tells a process from a later one with the same id. Throws when there is no such process. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    process.kill(pid, 0);
    return '0';
  }
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

function isLiving(path: string, pid: number, birth: string | undefined): boolean {
  try {
    const madeSinceBoot = statSync(path).mtimeMs > Date.now() - (uptime() + 60) * 1000;
    return birthOf(pid) === birth && madeSinceBoot;
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function claims(folder: string): { path: string; pid: number; living: boolean }[] {
  return readdirSync(folder).flatMap((name) => {
    const [, pid, birth] = CLAIM.exec(name) ?? [];
    const path = join(folder, name);
    return pid ? { path, pid: Number(pid), living: isLiving(path, Number(pid), birth) } : [];
  });
}

/** The id of the process that holds the folder, if any. */
export function lockHolder(folder: string): number | undefined {
  return claims(folder).find(({ living }) => living)?.pid;
}

export function tryLock(folder: string): { release(): void } | { holder: number } {
  const own = join(folder, `lock-${process.pid}-${birthOf(process.pid)}`);
  const release = (): void => rmSync(own, { force: true });
  try {
    writeFileSync(own, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return { holder: process.pid };
    throw error;
  }
  for (const { path, pid, living } of claims(folder)) {
    if (path === own) continue;
    if (living) {
      release();
      return { holder: pid };
    }
    rmSync(path, { force: true });
  }
  return { release };
}

const PATIENCE_MS = 30_000;

/** Waits its turn for the folder. */
export async function withLock<Result>(folder: string, use: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    const lock = tryLock(folder);
    if ('release' in lock) return use().finally(lock.release);
    if (Date.now() > deadline) {
      const cause = `Process ${lock.holder} is still using ${folder} after ${PATIENCE_MS / 1000} s`;
      throw new UserError('locked', `${cause}. Try again when it has finished.`);
    }
    // Two claimants can both step back, so they wait for different times.
    await new Promise((resolve) => setTimeout(resolve, 10 + Math.random() * 60));
  }
}
