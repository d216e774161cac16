import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureStateFolder, statePath, type Workspace } from '../../host/paths.ts';

/** File contents by id, shared by the workspace's conversations. Plain files: no settings, so nothing to run. */
export type Store = {
  has(blob: string): boolean;
  /** Undefined when it is missing or damaged. */
  read(blob: string): Buffer | undefined;
  save(bytes: Uint8Array, blob?: string): string;
  /** Disk space taken by what this instance saved. */
  addedBytes(): number;
};

export const blobId = (bytes: Uint8Array): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

export const diskBytes = (size: number): number => Math.ceil((size + 1) / 4096) * 4096;

export function openStore(workspace: Workspace): Store {
  const folder = statePath(workspace, 'checkpoints', 'objects');
  const has = (blob: string): boolean => isPlainFile(`${folder}/${blob}`);
  let added = 0;
  return {
    has,
    read(blob) {
      const bytes = readOwnFile(join(folder, blob));
      return bytes && blobId(bytes) === blob ? bytes : undefined;
    },
    save(bytes, blob = blobId(bytes)) {
      const path = `${folder}/${blob}`;
      // A copy that a power cut left short is written again.
      const stored = lstatSync(path, { throwIfNoEntry: false });
      if (stored?.isFile() && stored.size === bytes.length) return blob;
      if (added === 0) ensureStateFolder(workspace, 'checkpoints', 'objects');
      writeOwnFile(path, bytes);
      added += diskBytes(bytes.length);
      return blob;
    },
    addedBytes: () => added,
  };
}

// The store may have arrived with a clone, so its files are never reached through a link and never taken on trust.

const isPlainFile = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isFile() === true;

export const readOwnFile = (path: string): Buffer | undefined => (isPlainFile(path) ? readFileSync(path) : undefined);

export function writeOwnFile(path: string, data: Uint8Array | string): void {
  const draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    writeFileSync(draft, data, { flag: 'wx', mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
