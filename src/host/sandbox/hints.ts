// The kernel does not report what it refused, so the programs' own words have to show it.
import type { Profile } from './rules.ts';

const ASK = 'If this command needs more, run it again with outside: true, which asks the user.';
const NO_NETWORK = 'The sandbox has no network, except for plain installs and fetches, such as `npm install`.';
const OTHER_LOCALHOST =
  'This command had the network, and so another localhost than the jobs that started without it. Start the server again.';

// A chain or a pipe can end well after one of its parts was stopped. But so does printing a file that mentions EROFS.
const PLAIN_REFUSAL = /: (read-only file system|network is unreachable)|could not resolve host: /i;
const WRITE = /read-only file system|\bEROFS\b|resource busy|\bEBUSY\b|could not write config file/i;
const PRIVILEGE = /operation not permitted|\bEPERM\b|no new privileges/i;
const NETWORK =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|could(n't| not) resolve|name resolution|nodename nor servname|name or service not known|dial (tcp|udp)/i;
const REFUSED = /connection refused|ECONNREFUSED|(couldn't|could not|failed to) connect/i;
const SERVICE =
  /docker\.sock|docker daemon|authentication agent|connect to bus|error connecting to|\.s\.PGSQL|mysqld\.sock/i;
const LOGIN =
  /permission denied \(publickey|host key verification failed|could not read username|bad owner or permissions|\bE401\b|ENEEDAUTH|gh auth login|unable to locate credentials|gpg failed to sign/i;
const TEMPORARY = /\/tmp\/.*no such file|(ENOENT|no such file).*\/tmp\//i;

export function hintsFor(output: string, exitCode: number | null, profile: Profile, hasOfflineJobs: boolean): string[] {
  if (hasOfflineJobs && profile.network && REFUSED.test(output)) return [OTHER_LOCALHOST];
  const cause = causeOf(output, exitCode === 0, profile);
  if (!cause) return [];
  return [`${cause} ${profile.write ? ASK : 'Nothing can leave the sandbox in plan mode.'}`];
}

function causeOf(output: string, succeeded: boolean, { write, network }: Profile): string | undefined {
  if (succeeded && !PLAIN_REFUSAL.test(output)) return undefined;
  if (WRITE.test(output)) {
    if (!write) return 'In plan mode the sandbox keeps every file outside $TMPDIR read-only.';
    return 'The sandbox allows writes only in the workspace and $TMPDIR, and keeps .git and files that run code later read-only.';
  }
  if (!network && NETWORK.test(output)) return NO_NETWORK;
  if (SERVICE.test(output)) return "The sandbox cannot reach the host's sockets.";
  if (LOGIN.test(output)) return "The sandbox hides the user's keys and logins.";
  if (PRIVILEGE.test(output)) return 'The sandbox may have refused that.';
  if (process.platform !== 'linux') return undefined;
  if (TEMPORARY.test(output)) return 'The sandbox has its own /tmp, which the file tools do not share.';
  if (!network && REFUSED.test(output))
    return 'The sandbox has no network; its localhost has only servers started in it.';
  return undefined;
}
