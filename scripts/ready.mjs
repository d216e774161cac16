// Brings a checkout up to date: installs when the lock file has changed, builds when the source has.
// npm runs this as `prepare` too, where a git install may not have brought the build tools.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const modified = (...path) => statSync(join(root, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newest = (folder) =>
  Math.max(...['.', ...readdirSync(join(root, folder), { recursive: true })].map((path) => modified(folder, path)));

function install() {
  console.error('Installing dependencies…');
  // An outer `npm install -g` or `npm pack --dry-run` passes its own options down through the environment.
  const options = '--include=dev --ignore-scripts --global=false --location=project --dry-run=false --prefix=.';
  const { status } = spawnSync(`npm ci ${options} --no-audit --no-fund --loglevel=error`, {
    cwd: root,
    shell: true,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(1);
}

const justInstalled = process.env.npm_lifecycle_event === 'prepare';
const isCurrent = justInstalled || modified('node_modules', '.package-lock.json') >= modified('package-lock.json');
if (!modified('node_modules', 'esbuild') || !isCurrent) install();

const sources = [
  ...['src', 'commands', 'scripts'].map(newest),
  modified('package.json'),
  modified('package-lock.json'),
];
if (modified('dist', 'devstation.cjs') < Math.max(...sources)) await import('./build.mjs');
