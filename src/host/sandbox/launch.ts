// The command line that starts one bubblewrap sandbox with a supervisor in it.
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Workspace } from '../paths.ts';
import { commandEnvironment, findBash, findProgram } from '../shell/programs.ts';
import { type Resources, Unavailable } from './backend.ts';
import { mountArguments } from './mounts.ts';
import type { Namespaces } from './namespaces.ts';
import type { Layout } from './rules.ts';
import { PIPES_INSIDE, SUPERVISOR_ARGUMENTS, type Supervisor, supervise } from './supervisor.ts';

type Plan = { layout: Layout; network: boolean; env: Record<string, string>; namespaces: Namespaces | undefined };

const INSTALL =
  'Install it with your package manager, such as `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.';
const ALLOW =
  'Allow bubblewrap to create user namespaces: on Ubuntu through an AppArmor profile, in a container through its security options.';
const BASH_INSIDE = '/run/devstation/supervisor';

// Abstract sockets (X11, D-Bus) belong to the network, so a sandbox with the host's network would reach them.
// Landlock closes them from Linux 6.12, and Perl is the one common way to make its two system calls.
const SCOPE_SOCKETS = '$rules = pack "Q3", 0, 0, 1; syscall 446, syscall(444, $rules, 24, 0), 0; exec @ARGV';

export function findBubblewrap(workspace: Workspace): string {
  const path = findProgram('bwrap', workspace);
  if (!path) throw new Unavailable('bubblewrap is not installed', INSTALL);
  return path;
}

export async function launchSupervisor({ workspace, pipes, scratch }: Resources, plan: Plan): Promise<Supervisor> {
  const { network, namespaces } = plan;
  const { mounts, seal } = mountArguments(plan.layout, scratch);
  const bash = findBash(workspace);
  if (!bash) throw new Unavailable('bash is not installed', 'Install bash with your package manager.');
  const perl = network ? findProgram('perl', workspace) : undefined;
  const join = [
    '--preserve-credentials',
    '--user=/dev/fd/4',
    '--mount=/dev/fd/5',
    ...(network ? [] : ['--net=/dev/fd/6']),
  ];
  const [program = '', ...args] = [
    ...(namespaces ? [findProgram('nsenter', workspace), ...join] : []),
    findBubblewrap(workspace),
    ...[
      '--unshare-user',
      '--uid',
      String(process.getuid?.()),
      '--gid',
      String(process.getgid?.()),
      '--cap-drop',
      'ALL',
    ],
    ...['--unshare-pid', '--as-pid-1', '--unshare-ipc', '--new-session', '--die-with-parent'],
    ...(network || namespaces ? [] : ['--unshare-net']),
    ...mounts,
    ...['--ro-bind', pipes.folder(), PIPES_INSIDE, '--perms', '0111', '--ro-bind-data', '3', BASH_INSIDE],
    ...seal,
    ...(perl ? [perl, '-e', SCOPE_SOCKETS] : []),
    ...[BASH_INSIDE, ...SUPERVISOR_ARGUMENTS],
  ] as string[];
  const { SSH_AUTH_SOCK, DBUS_SESSION_BUS_ADDRESS, TMUX, XDG_RUNTIME_DIR, TMP, TEMP, ...inherited } =
    commandEnvironment();
  // Root without its privileges cannot give files away, which tar would try.
  const env = { TAR_OPTIONS: '--no-same-owner', ...inherited, ...plan.env, TMPDIR: '/tmp' };
  const image = openSync(bash, 'r');
  const shared = namespaces ? [namespaces.user, namespaces.mount, namespaces.net] : [];
  const child = spawn(program, args, {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', image, ...shared],
  });
  closeSync(image);
  const supervisor = await supervise(child, workspace.cwd, bash, pipes);
  if (typeof supervisor === 'string') throw new Unavailable(`bubblewrap could not start (${supervisor})`, ALLOW);
  return supervisor;
}
