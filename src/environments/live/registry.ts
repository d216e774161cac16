// Each live sandbox has an owner-only folder in the personal one, which every sandbox hides, with a lock and a socket.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { UserError } from '../../host/errors.ts';
import { lockHolder } from '../../host/lock.ts';
import { personalFolder, type Workspace } from '../../host/paths.ts';
import type { Mode } from '../../journal/events.ts';

export type LiveSandbox = {
  name: string;
  pid: number;
  root: string;
  mode: Mode;
  env: string | null;
  timeoutSeconds: number;
};

export type Pipes = { stdin: string; stdout: string; stderr: string };
export type Request = { type: 'exec'; command: string; cwd: string } | { type: 'interrupt' } | { type: 'stop' };
export type Reply =
  | { type: 'pipes'; pipes: Pipes; masked: string[] }
  /** The command holds its ends of the pipes. */
  | { type: 'started' }
  | { type: 'exited'; exitCode: number | null; notes: string[] }
  | { type: 'failed'; code: string; message: string };

const LONGEST_ADDRESS = 100;

export const liveFolder = (...parts: string[]): string => join(personalFolder(), 'live', ...parts);
export const factsPath = (name: string): string => liveFolder(name, 'sandbox.json');

/** A socket's address is short, so a deep folder is reached by moving there. */
export function socketAddress(name: string): string {
  const path = liveFolder(name, 'socket');
  if (Buffer.byteLength(path) <= LONGEST_ADDRESS) return path;
  process.env.DEVSTATION_HOME = personalFolder();
  process.chdir(liveFolder(name));
  return 'socket';
}

export const sendLine = (socket: Socket, message: Request | Reply): void =>
  void socket.write(`${JSON.stringify(message)}\n`);

export function onLines<Message>(socket: Socket, take: (message: Message) => void): void {
  // An error is followed by `close`, which both sides handle.
  socket.on('error', () => {});
  createInterface(socket)
    .on('error', () => {})
    .on('line', (line) => {
      try {
        take(JSON.parse(line) as Message);
      } catch {
        socket.destroy();
      }
    });
}

export function liveSandboxes(): LiveSandbox[] {
  const names = existsSync(liveFolder()) ? readdirSync(liveFolder()) : [];
  return names.sort().flatMap((name) => {
    try {
      const facts = JSON.parse(readFileSync(factsPath(name), 'utf8')) as LiveSandbox;
      return lockHolder(liveFolder(name)) === facts.pid ? facts : [];
    } catch {
      // It is starting, or has ended.
      return [];
    }
  });
}

/** Without a name, only this workspace's counts: a command must not run in another project by surprise. */
export function findSandbox(name: string | undefined, { root }: Workspace): LiveSandbox {
  const all = liveSandboxes();
  const [found, another] = all.filter((each) => (name ? each.name === name.toLowerCase() : each.root === root));
  if (found && !another) return found;
  const names = all.map((each) => each.name).join(', ');
  if (another) throw new UserError('usage', `Several sandboxes are running here. Name one of: ${names}.`);
  const cause = name ? `No sandbox ${name} is running.` : 'No sandbox is running in this workspace.';
  const others = names ? `, or name one of: ${names}` : '';
  throw new UserError('no-sandbox', `${cause} Start one with \`devstation sandbox start\`${others}.`);
}
