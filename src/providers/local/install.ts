// Installs node-llama-cpp on demand.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withLock } from '../../host/lock.ts';
import { personalFolder } from '../../host/paths.ts';
import { engineBinaries } from './machine.ts';

/** Exact, since the worker relies on details of this release. */
const VERSION = '3.22.3';
const UNFINISHED = 'unfinished-';
// The optional packages are the builds for every kind of GPU, and the install script would compile one.
const NPM_FLAGS = ['--omit=optional', '--ignore-scripts'];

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
      const { npm } = await import('../../host/npm.ts');
      await npm(draft, ['install', '--prefix', draft, ...NPM_FLAGS], signal, 'Cannot install the local engine');
      renameSync(draft, folder);
    } finally {
      remove(draft);
    }
  });
}

const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
