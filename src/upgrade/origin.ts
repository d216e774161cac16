// Where this copy came from, and whether that place has a newer one.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lineage, name, version } from '../../package.json';
import { UserError } from '../host/errors.ts';
import { askGit, gitText, isAncestor } from '../host/git.ts';
import { readJsonFile } from '../host/json-file.ts';
import { npm } from '../host/npm.ts';

/** The last two are written by scripts/origin.mjs when the package is made. */
export type Origin =
  { kind: 'checkout' } | { kind: 'git'; url: string; ref: string; commit: string } | { kind: 'registry'; url: string };

/** `current` and `latest` are commits or versions. */
export type Offer = { origin: Origin; url: string; current: string; latest: string; isNewer: boolean };

export const PACKAGE_ROOT = dirname(import.meta.dirname);
export const TRANSPORTS = { GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh' };

async function findOrigin(): Promise<Origin> {
  if (existsSync(join(PACKAGE_ROOT, '.git'))) return { kind: 'checkout' };
  const recorded = await readJsonFile(join(PACKAGE_ROOT, 'dist', 'origin.json'));
  if (recorded) return recorded as Origin;
  throw new UserError(
    'no-origin',
    'This copy came from a tarball, so it has no source to follow. Install the newer tarball in the same way.',
  );
}

/** The name on the public registry belongs to someone else, and a private registry may pass that package through. */
export function checkLineage(manifest: unknown, source: string): void {
  const found = manifest as { name?: string; lineage?: string } | undefined;
  if (found?.name === name && found.lineage === lineage) return;
  throw new UserError(
    'stranger',
    `The package at ${source} is a different one with the same name. Nothing was changed.`,
  );
}

async function remoteCommit(url: string, ref: string, signal: AbortSignal): Promise<string> {
  // No one may be there to answer ssh.
  const env = { ...TRANSPORTS, SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };
  const listed = await gitText(PACKAGE_ROOT, ['ls-remote', '--', url, ref], { env, signal });
  const commit = listed
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (commit) return commit;
  throw new UserError('no-origin', `There is no ${ref} to follow any more. Install again from a branch that exists.`);
}

async function checkoutOffer(origin: Origin, signal: AbortSignal): Promise<Offer> {
  const branch = await askGit(PACKAGE_ROOT, ['symbolic-ref', '-q', 'HEAD']);
  const format = '--format=%(upstream:remotename) %(upstream:remoteref)';
  const [url, ref] = branch ? (await gitText(PACKAGE_ROOT, ['for-each-ref', format, branch])).split(' ') : [];
  if (!url || !ref) {
    throw new UserError(
      'no-origin',
      `The checkout at ${PACKAGE_ROOT} follows no remote branch. Switch it to one that does.`,
    );
  }
  const latest = await remoteCommit(url, ref, signal);
  const current = await gitText(PACKAGE_ROOT, ['rev-parse', 'HEAD']);
  return { origin, url, current, latest, isNewer: !(await isAncestor(PACKAGE_ROOT, latest, current)) };
}

export async function findOffer(signal: AbortSignal): Promise<Offer> {
  const origin = await findOrigin();
  if (origin.kind === 'checkout') return checkoutOffer(origin, signal);
  const { url } = origin;
  if (origin.kind === 'git') {
    const latest = await remoteCommit(url, origin.ref, signal);
    return { origin, url, current: origin.commit, latest, isNewer: latest !== origin.commit };
  }
  const view = ['view', `${name}@latest`, '--json', `--registry=${url}`];
  const [manifest] = [JSON.parse(await npm(PACKAGE_ROOT, view, signal, `Cannot ask ${url}`))].flat() as {
    version: string;
  }[];
  checkLineage(manifest, url);
  const latest = manifest?.version ?? version;
  const isNewer = !latest.includes('-') && latest.localeCompare(version, 'en', { numeric: true }) > 0;
  return { origin, url, current: version, latest, isNewer };
}

/** A version, or the start of a commit. */
export const shortName = (release: string): string => (release.includes('.') ? release : release.slice(0, 8));
