import { spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { personalFolder, type Workspace } from '../paths.ts';

/** Folders that commands use in place of the user's own. Each is created on first use. */
export type Scratch = {
  /** Lasts as long as the shell. */
  temporary(...parts: string[]): string;
  /** Shared by the workspace's conversations, so that a download is needed once. */
  lasting(...parts: string[]): string;
  remove(): void;
};

const UNUSED_MS = 14 * 24 * 3600 * 1000;

export function createScratch({ root }: Workspace): Scratch {
  let folders: { temporary: string; lasting: string } | undefined;
  const under = (kind: 'temporary' | 'lasting', parts: string[]): string => {
    folders ??= makeFolders(root);
    const path = join(folders[kind], ...parts);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  };
  return {
    temporary: (...parts) => under('temporary', parts),
    lasting: (...parts) => under('lasting', parts),
    remove: () => folders && removeTree(folders.temporary),
  };
}

function makeFolders(root: string): { temporary: string; lasting: string } {
  const store = join(personalFolder(), 'sandbox');
  const own = join(store, `${basename(root).replace(/\W/g, '').slice(0, 12)}-${hashOf(root)}`);
  try {
    mkdirSync(own, { recursive: true, mode: 0o700 });
    const lasting = realpathSync.native(own);
    const temporary = mkdtempSync(join(lasting, 'run-'));
    removeUnused(store, '');
    removeUnused(lasting, 'run-');
    return { temporary, lasting };
  } catch {
    // A read-only home folder must not stop commands.
    const temporary = realpathSync.native(mkdtempSync(join(tmpdir(), 'devstation-')));
    return { temporary, lasting: temporary };
  }
}

/** 64-bit FNV-1a, because loading node:crypto costs more than a command does. */
function hashOf(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}

function removeUnused(folder: string, prefix: string): void {
  for (const name of readdirSync(folder)) {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (name.startsWith(prefix) && stats && Date.now() - stats.mtimeMs > UNUSED_MS) removeTree(join(folder, name));
  }
}

export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Go's module cache and overlayfs leave folders that their owner may not write to.
    spawnSync('/bin/sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', path], { env: {}, stdio: 'ignore' });
  }
}
