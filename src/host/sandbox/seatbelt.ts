// macOS. Rules name paths, not files, so they also cover what does not exist yet or is replaced.
import { join } from 'node:path';
import { realPath } from '../real-path.ts';
import type { Job, Launch } from '../shell/job.ts';
import { type Backend, type Resources, Unavailable } from './backend.ts';
import { type CacheAccess, cacheAccess, cachesInHome } from './caches.ts';
import { findRepositories } from './repositories.ts';
import { type Layout, layOut, type Profile, type Rule, rulesFor, rulesOf } from './rules.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

const services = (names: string[]): string =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;

// No service that opens programs, reads the keychain or holds the clipboard is listed.
const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork file-read* sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)',
  '(allow signal process-info* mach-priv-task-port (target same-sandbox))',
  // It would give away the environment of other processes, ours included.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
  '(allow file-write* file-ioctl (literal "/dev/ptmx"))',
  '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  services(['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'bsd.dirhelper', 'FSEvents']),
  services(['system.logger', 'logd', 'system.notification_center', 'cfprefsd.agent', 'cfprefsd.daemon']),
  '(allow system-socket (socket-domain AF_UNIX))',
];

const LOOPBACK = [
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const NETWORK = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow system-socket)',
  services([
    'trustd.agent',
    'ocspd',
    'networkd',
    'SystemConfiguration.DNSConfiguration',
    'SystemConfiguration.configd',
  ]),
];

const ACTIONS: Record<Rule['access'], string> = {
  write: 'allow file-read-data file-write*',
  lock: 'deny file-write*',
  show: 'allow file-read-data',
  // Not file-read*: finding a path inside a hidden folder has to look at the folder.
  hide: 'deny file-read-data file-write*',
};

/** Arguments for sandbox-exec. Paths go in as parameters, so none can be read as a rule. Later rules win. */
export function seatbeltArguments(layout: Layout, network: boolean, temporary: string): string[] {
  const paths: string[] = [];
  const parameter = (path: string): string => `(param "P${paths.push(path) - 1}")`;
  const fixed = [...layout.pinned, ...layout.rules.map(({ path }) => path)];
  const lines = [
    ...BASE,
    ...(network ? NETWORK : LOOPBACK),
    `(allow network-bind network-inbound network-outbound (subpath ${parameter(temporary)}))`,
    ...layout.rules.map(({ path, access }) => `(${ACTIONS[access]} (subpath ${parameter(path)}))`),
    ...layout.absent.map((path) => `(deny file-write* (subpath ${parameter(path)}))`),
    ...fixed.map((path) => `(deny file-write-unlink (literal ${parameter(path)}))`),
  ];
  return ['-p', lines.join('\n'), ...paths.map((path, index) => `-DP${index}=${path}`), '--'];
}

export function createSeatbelt(resources: Resources): Backend {
  const { workspace, scratch, spawner, pipes, savedHome } = resources;
  let repositories: string[] | undefined;
  let privateCaches: CacheAccess | undefined;

  function start(launch: Launch, profile: Profile): Promise<Job> {
    repositories ??= findRepositories(workspace.root);
    privateCaches ??= cacheAccess(workspace, scratch, []);
    const caches = savedHome && profile.write ? cachesInHome(savedHome) : privateCaches;
    const temporary = scratch.temporary('tmp');
    const own = rulesFor(resources, profile, repositories);
    const layout = layOut([...own, ...caches.rules, ...rulesOf('write', [temporary, pipes.folder()])]);
    // The layout guards where a link leads; this guards the link.
    const links = own.filter(({ path, access }) => access === 'lock' && realPath('/', path) !== path);
    const absent = [...layout.absent, ...links.map(({ path }) => path)];
    const dotGit = join(workspace.root, '.git');
    layout.absent = absent.filter((path) => !(profile.git && path === dotGit));
    const xcode = { CLANG_MODULE_CACHE_PATH: join(temporary, 'clang'), xcrun_db: join(temporary, 'xcrun_db') };
    const env = { ...caches.env, ...xcode, TMPDIR: temporary, ...launch.env };
    return spawner.start({ ...launch, env }, [SANDBOX_EXEC, ...seatbeltArguments(layout, profile.network, temporary)]);
  }

  return {
    async open(profile) {
      let output = '';
      const job = await start({ command: ':', env: {}, onData: (bytes) => (output += bytes) }, profile);
      if ((await job.exited) === 0) return;
      const fix = 'Start devstation from a terminal that is not itself in a sandbox.';
      throw new Unavailable(`Seatbelt could not start (${output.trim().split('\n')[0]})`, fix);
    },
    start: async (launch, profile) => ({ job: await start(launch, profile) }),
    close: async () => {},
  };
}
