// Copying a large repository takes seconds. Its unchanged files are in git already, so a snapshot only points at
// them, and the few that the turn changes are copied out of git before the turn ends.
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { GitOptions } from '../../host/git.ts';
import { gitFolderOf } from '../git-folder.ts';
import { statOf } from './capture.ts';
import type { Change } from './content.ts';
import { blobAt, NOT_LENT, sizeAt, type Tracked } from './git-index.ts';
import { LIMITS } from './limits.ts';
import { childPath } from './names.ts';
import { readOwnFile, type Store } from './store.ts';

type Index = { bytes: Buffer; writtenAt: Date };

const BATCH_BYTES = 32 * 2 ** 20;

/** Small projects never need git, or the module that starts it. */
const git = async (folder: string, args: string[], options?: GitOptions): Promise<Buffer> =>
  (await import('../../host/git.ts')).git(folder, args, options);

const listed = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);

export function readIndex(root: string): Index | undefined {
  const path = join(gitFolderOf(root), 'index');
  const stats = statOf(path);
  return stats?.isFile() ? { bytes: readFileSync(path), writtenAt: stats.mtime } : undefined;
}

export const readIndexCopy = (scratch: string): Buffer => readOwnFile(join(scratch, 'index')) ?? Buffer.alloc(0);

type Inquiry = { root: string; scratch: string; index: Index; tracked: Tracked; signal: AbortSignal };

/** The tracked files whose bytes may differ from git's copy: touched since, or converted on their way in. */
export type Doubts = { touched: string[]; converted: string[] };

export async function doubtfulFiles(inquiry: Inquiry): Promise<Doubts> {
  const { root, signal } = inquiry;
  const filesWith = async (...attributes: string[]): Promise<Buffer> => {
    const withNone = `:(exclude,attr:${attributes.map((name) => `!${name}`).join(' ')})`;
    return git(root, ['ls-files', '-z', '--', '.', withNone], { signal });
  };
  const filters = ['filter', 'working-tree-encoding', 'ident'];
  const convertedFiles = async (): Promise<string[]> => {
    const [autocrlf, marked] = await Promise.all([
      git(root, ['config', '--default', 'false', '--get', 'core.autocrlf'], { signal }),
      filesWith(...filters, 'text', 'eol', 'crlf'),
    ]);
    if (marked.length === 0 && /^(false|no|off|0)$/i.test(autocrlf.toString().trim())) return [];
    return (await Promise.all([filesWith(...filters).then(listed), resizedFiles(inquiry)])).flat();
  };
  const [touched, converted] = await Promise.all([touchedFiles(inquiry), convertedFiles()]);
  return { touched, converted };
}

/** Asked of a git folder that we make, with a copy of the index and no config, so that no filter can run. */
async function touchedFiles({ root, scratch, index, signal }: Inquiry): Promise<string[]> {
  for (const name of ['objects', 'refs']) mkdirSync(join(scratch, name));
  writeFileSync(join(scratch, 'HEAD'), 'ref: refs/heads/none\n');
  writeFileSync(join(scratch, 'index'), index.bytes);
  // Git looks inside files that are as new as the index.
  utimesSync(join(scratch, 'index'), index.writtenAt, index.writtenAt);
  const env = {
    GIT_DIR: scratch,
    GIT_WORK_TREE: root,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_COUNT: '0',
    GIT_CONFIG_PARAMETERS: `'core.filemode=${process.platform !== 'win32'}'`,
    HOME: scratch,
    XDG_CONFIG_HOME: scratch,
  };
  return listed(await git(root, ['diff-files', '-z', '--name-only', '--ignore-submodules'], { env, signal }));
}

/** Converting line endings always changes a file's size, and the index holds the size on disk. */
async function resizedFiles({ root, index, tracked, signal }: Inquiry): Promise<string[]> {
  let input = '';
  for (const names of tracked.values()) {
    for (const at of names.values()) if (at !== NOT_LENT) input += `${blobAt(index.bytes, at)}\n`;
  }
  const output = await git(root, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input, signal });
  const sizes = output.toString().split('\n').values();
  const resized: string[] = [];
  for (const [folder, names] of tracked) {
    for (const [name, at] of names) {
      if (at !== NOT_LENT && Number(sizes.next().value) !== sizeAt(index.bytes, at))
        resized.push(childPath(folder, name));
    }
  }
  return resized;
}

/** Copies borrowed bytes into the store, where `git gc` cannot reach them. What git no longer has stays missing. */
export async function copyBorrowed(root: string, store: Store, changes: Change[]): Promise<void> {
  const wanted = new Map<string, number>();
  for (const { before } of changes) {
    if (before.kind === 'file' && before.borrowedSize !== undefined && !store.has(before.blob)) {
      wanted.set(before.blob, before.borrowedSize);
    }
  }
  const batches: string[][] = [];
  let total = 0;
  for (const [blob, size] of [...wanted].sort((a, b) => a[1] - b[1])) {
    total += size;
    if (total > LIMITS.copiedBytes) break;
    const number = Math.floor(total / BATCH_BYTES);
    batches[number] ??= [];
    batches[number].push(blob);
  }
  for (const batch of batches.filter(Boolean)) {
    const output = await git(root, ['cat-file', '--buffer', '--batch'], { input: `${batch.join('\n')}\n` });
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf('\n', at) + 1 || output.length;
      const [blob = '', , size] = output.toString('latin1', at, start - 1).split(' ');
      at = size === undefined ? start : start + Number(size) + 1;
      if (wanted.get(blob) === Number(size)) store.save(output.subarray(start, at - 1));
    }
  }
}
