// A command that an agent runs controls no conversation. The sandbox enforces that, and the policy asks about such a
// command that it can see. These checks are for one that runs unconfined from inside a script.
import { readFileSync } from 'node:fs';
import { attempt } from '../host/attempt.ts';
import { UserError } from '../host/errors.ts';

const MARKER = 'DEVSTATION_JOB_';

function parentOf(pid: number): number {
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'latin1')) ?? '';
  return Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]);
}

/** Beyond the parent, only Linux tells. */
function ancestors(): number[] {
  const pids: number[] = [];
  for (let pid = process.ppid; pid > 0; pid = parentOf(pid)) pids.push(pid);
  return pids;
}

export const isMarked = (): boolean => Object.keys(process.env).some((name) => name.startsWith(MARKER));
export const descendsFrom = (pid: number): boolean => ancestors().includes(pid);

export function requireOwner(writer: number | undefined): void {
  if (!isMarked() && !(writer && descendsFrom(writer))) return;
  throw new UserError(
    'not-owner',
    'A command that devstation runs cannot answer, steer or pause a conversation, or change a schedule. Use a terminal of your own.',
  );
}
