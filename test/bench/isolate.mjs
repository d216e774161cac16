// Moves the running script into namespaces of its own. Linux only.
import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';

export const isolated = process.ppid === 1 && process.env.BENCH_NAMESPACE === readlinkSync('/proc/self/ns/pid', 'utf8');

/**
 * Starts the current script again where loopback is the only network, and exits when that run ends.
 * Its PID namespace ends with it, so nothing that it started can stay behind.
 */
export function isolate() {
  if (isolated) return void process.on('SIGINT', () => process.exit(130));
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const flags = ['--net', '--pid', '--kill-child', '--mount-proc', ...asRoot];
  // The shell stays as process 1 and reaps orphans.
  const script =
    'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && BENCH_NAMESPACE=$(readlink /proc/self/ns/pid) "$@"; exit $?';
  const { status, error } = spawnSync('unshare', [...flags, 'sh', '-c', script, 'sh', ...process.argv], {
    stdio: 'inherit',
  });
  if (error) throw new Error('This script needs Linux with `unshare` (util-linux) and `ip` (iproute2).');
  process.exit(status ?? 1);
}
