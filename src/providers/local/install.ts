// Installs node-llama-cpp with the user's own npm, and so from the user's own registry.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, UserError } from '../../host/errors.ts';
import { withLock } from '../../host/lock.ts';
import { personalFolder } from '../../host/paths.ts';
import { childEnvironment } from '../../host/secrets.ts';
import { engineBinaries } from './machine.ts';

/** Exact, since the worker relies on details of this release. */
const VERSION = '3.22.3';
const UNFINISHED = 'unfinished-';
// The optional packages are the builds for every kind of GPU, and the install script would compile one.
const NPM_FLAGS = ['--omit=optional', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];

export const engineFolder = (): string => join(personalFolder(), 'engine', `${VERSION}-${engineBinaries().at(-1)}`);

/** The folder appears in one step, so if it exists it is whole. */
export async function installEngine(signal: AbortSignal, onStart?: () => void): Promise<void> {
  const folder = engineFolder();
  if (existsSync(folder)) return;
  onStart?.();
  const parent = dirname(folder);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  await withLock(parent, async () => {
    if (existsSync(folder)) return;
    for (const name of readdirSync(parent)) if (name.startsWith(UNFINISHED)) remove(join(parent, name));
    const draft = mkdtempSync(join(parent, UNFINISHED));
    try {
      const packages = ['node-llama-cpp', ...engineBinaries().map((binary) => `@node-llama-cpp/${binary}`)];
      const dependencies = Object.fromEntries(packages.map((name) => [name, VERSION]));
      writeFileSync(join(draft, 'package.json'), JSON.stringify({ private: true, dependencies }));
      await npmInstall(draft, signal);
      renameSync(draft, folder);
    } finally {
      remove(draft);
    }
  });
}

const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });

async function npmInstall(cwd: string, signal: AbortSignal): Promise<void> {
  const spawn = (await import('cross-spawn')).default;
  const args = ['install', '--prefix', cwd, ...NPM_FLAGS];
  const npm = spawn('npm', args, {
    cwd,
    env: childEnvironment(),
    stdio: ['ignore', 'ignore', 'pipe'],
    signal,
    killSignal: 'SIGKILL',
  });
  let said = '';
  npm.stderr?.setEncoding('utf8').on('data', (text) => (said += text));
  npm.on('error', (error) => (said = errorCode(error) === 'ENOENT' ? 'npm is not on the PATH' : error.message));
  const code = await new Promise((resolve) => npm.on('close', resolve));
  signal.throwIfAborted();
  if (code === 0) return;
  const lines = said.replace(/^npm (error|ERR!) ?/gm, '').split('\n');
  const cause = /ENOSPC/.test(said)
    ? 'the disk is full'
    : (lines.find((line) => line && !/^(code|errno|syscall) /.test(line)) ?? 'npm failed');
  throw new UserError('engine', `Cannot install the local engine: ${cause}. Fix that and try again.`);
}
