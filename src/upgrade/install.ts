// The new copy is built and started beside the old one, which it replaces only if that worked.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { name } from '../../package.json';
import { UserError } from '../host/errors.ts';
import { git, isAncestor } from '../host/git.ts';
import { readJsonFile } from '../host/json-file.ts';
import { npm } from '../host/npm.ts';
import { childEnvironment } from '../host/secrets.ts';
import { checkLineage, type Offer, PACKAGE_ROOT, TRANSPORTS } from './origin.ts';

const FAILED = 'The upgrade failed, and this version stays';

async function checkStarts(folder: string, source: string): Promise<void> {
  checkLineage(await readJsonFile(join(folder, 'package.json')), source);
  const program = join(folder, 'dist', 'devstation.cjs');
  const { status } = spawnSync(process.execPath, [program, '--version'], { env: childEnvironment(), timeout: 60_000 });
  if (status !== 0)
    throw new UserError('upgrade', `${FAILED}: the new one does not start on Node ${process.versions.node}.`);
}

function swap(fresh: string, target: string): void {
  const old = `${fresh}.old`;
  if (existsSync(target)) renameSync(target, old);
  try {
    if (existsSync(fresh)) renameSync(fresh, target);
  } catch (error) {
    renameSync(old, target);
    throw error;
  }
}

async function upgradeCheckout({ url, latest }: Offer, stage: string, signal: AbortSignal): Promise<void> {
  const remote = { env: TRANSPORTS, signal };
  await git(PACKAGE_ROOT, ['fetch', '-q', '--', url], remote);
  if (!(await isAncestor(PACKAGE_ROOT, 'HEAD', latest))) {
    throw new UserError(
      'upgrade',
      `${PACKAGE_ROOT} has commits of its own. Run \`git pull --rebase\` and \`npm start\` there.`,
    );
  }
  const copy = join(stage, name);
  await git(stage, ['clone', '-q', '--shared', '--no-checkout', PACKAGE_ROOT, copy], remote);
  await git(copy, ['checkout', '-q', '--detach', latest]);
  checkLineage(await readJsonFile(join(copy, 'package.json')), url);
  await npm(copy, ['run', 'prepare'], signal, FAILED);
  await checkStarts(copy, url);
  // git refuses this if it would overwrite uncommitted work.
  await git(PACKAGE_ROOT, ['merge', '-q', '--ff-only', '--no-autostash', latest]);
  for (const part of ['node_modules', 'dist']) swap(join(copy, part), join(PACKAGE_ROOT, part));
}

async function upgradeInstalled({ origin, url, latest }: Offer, stage: string, signal: AbortSignal): Promise<void> {
  const source =
    origin.kind === 'git'
      ? [`git+${url}${origin.ref === 'HEAD' ? '' : `#${origin.ref.replace('refs/heads/', '')}`}`, '--install-links']
      : [`${name}@${latest}`, `--registry=${url}`, '--ignore-scripts'];
  await npm(stage, ['install', '--global', `--prefix=${stage}`, ...source], signal, FAILED);
  const copy = join(stage, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  await checkStarts(copy, url);
  swap(copy, PACKAGE_ROOT);
}

export async function installOffer(offer: Offer, signal: AbortSignal): Promise<void> {
  const isCheckout = offer.origin.kind === 'checkout';
  const project = dirname(dirname(PACKAGE_ROOT));
  if (!isCheckout && existsSync(join(project, 'package.json'))) {
    throw new UserError(
      'upgrade',
      `This copy is a dependency of ${project}. Upgrade it there with npm, so that the lock file stays true.`,
    );
  }
  // On the same file system, so that a rename puts it in place.
  const stage = mkdtempSync(join(isCheckout ? PACKAGE_ROOT : dirname(PACKAGE_ROOT), '.upgrade-'));
  try {
    await (isCheckout ? upgradeCheckout : upgradeInstalled)(offer, stage, signal);
  } finally {
    rmSync(stage, { recursive: true, force: true, maxRetries: 3 });
  }
}
