// All of a conversation's sandboxes start inside one set of namespaces, so they share a loopback and the layers
// over the caches. The process that makes them ends at once: our open descriptors keep them alive.
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { SYSTEM_PATH } from '../shell/programs.ts';
import type { Scratch } from '../shell/scratch.ts';
import type { Cache } from './caches.ts';

export type Namespaces = { user: number; mount: number; net: number; layered: Cache[]; close(): void };

const START_MS = 10_000;
const SCRIPT = `
while [ $# -gt 0 ]; do
  mount -t overlay overlay -o "userxattr,lowerdir=$1,upperdir=$2,workdir=$3" "$1" && printf '%s ' "\${2##*/}"
  shift 3
done
cd -P /proc/self && echo "$PWD" && read -r _`;

/** Undefined where the system does not allow it. A cache is left out of `layered` where overlayfs refuses it. */
export async function makeNamespaces(
  bwrap: string,
  caches: Cache[],
  scratch: Scratch,
): Promise<Namespaces | undefined> {
  const layers = caches.flatMap(({ variable, path }) => [
    path,
    scratch.lasting('layers', variable),
    scratch.temporary('work', variable),
  ]);
  const asRoot = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL'];
  const args = [...asRoot, '--unshare-net', '--dev-bind', '/', '/', '/bin/sh', '-c', SCRIPT, 'sh', ...layers];
  const env = { PATH: SYSTEM_PATH };
  const child = spawn(bwrap, args, {
    cwd: '/',
    env,
    detached: true,
    timeout: START_MS,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.on('error', () => {}).stdin.on('error', () => {});
  try {
    for await (const line of createInterface(child.stdout)) {
      const words = line.split(' ');
      const open = (name: string): number => openSync(`${words.at(-1)}/ns/${name}`, 'r');
      const [user, mount, net] = [open('user'), open('mnt'), open('net')];
      const layered = caches.filter(({ variable }) => words.includes(variable));
      return { user, mount, net, layered, close: () => [user, mount, net].forEach(closeSync) };
    }
  } catch {
    // A /proc that hides processes, for one.
  } finally {
    child.stdin.end();
  }
  return undefined;
}
