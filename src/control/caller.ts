// A command that an agent runs controls no conversation. The sandbox enforces that, and the policy asks about such a
// command that it can see. These checks are for one that runs unconfined from inside a script.
import { readFileSync } from 'node:fs';
import { UserError } from '../host/errors.ts';

const MARKER = /(^|\0)DEVSTATION_JOB_\w+=/;

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** Beyond the parent, only Linux tells. */
function ancestors(): number[] {
  const pids: number[] = [];
  for (let pid = process.ppid; pid > 0; pid = Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, 'status'))?.[1])) {
    pids.push(pid);
  }
  return pids;
}

export function requireOwner(writer: number | undefined): void {
  const isMarked = MARKER.test(`${Object.keys(process.env).join('=\0')}=`);
  if (!isMarked && !(writer && ancestors().includes(writer))) return;
  throw new UserError(
    'not-owner',
    'A command that devstation runs cannot answer, steer or pause a conversation. Use a terminal of your own.',
  );
}
