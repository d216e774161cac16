// A command that an agent runs controls no conversation. The sandbox enforces that, and the policy asks about such a
// command that it can see. These checks are for one that runs unconfined from inside a script.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { attempt } from '../host/attempt.ts';
import { UserError } from '../host/errors.ts';

const MARKER = 'DEVSTATION_JOB_';

function parentOf(pid: number): number {
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'latin1')) ?? '';
  return Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]);
}

/** Beyond the parent, only Linux tells. */
function ancestors(parent: number): number[] {
  const pids: number[] = [];
  for (let pid = parent; pid > 0; pid = parentOf(pid)) pids.push(pid);
  return pids;
}

export const isMarked = (): boolean => Object.keys(process.env).some((name) => name.startsWith(MARKER));
export const descendsFrom = (pid: number): boolean => ancestors(process.ppid).includes(pid);

export const notOwner = (): UserError =>
  new UserError(
    'not-owner',
    'A command that devstation runs cannot answer, steer or pause a conversation, or change a schedule. Use a terminal of your own.',
  );

export function requireOwner(writer: number | undefined): void {
  if (isMarked() || (writer && descendsFrom(writer))) throw notOwner();
}

/**
 * The same test on the writer's side, for a file that a command could have written by itself. The sender proves who
 * it is by holding the file open. True where the system does not show us our own processes.
 */
export function isHeldByOwner(path: string, sender: number): boolean {
  const { uid } = attempt(() => statSync('/proc/self/fd')) ?? {};
  if (process.platform !== 'linux' || uid !== process.getuid?.()) return true;
  const identity = (file: string): string => {
    const { dev, ino } = statSync(file, { bigint: true });
    return `${dev} ${ino}`;
  };
  const folder = `/proc/${sender}`;
  const passes = (): boolean =>
    readdirSync(`${folder}/fd`).some((fd) => attempt(() => identity(`${folder}/fd/${fd}`)) === identity(path)) &&
    !`\0${readFileSync(`${folder}/environ`, 'latin1')}`.includes(`\0${MARKER}`) &&
    !ancestors(parentOf(sender)).includes(process.pid);
  return attempt(passes) ?? false;
}
