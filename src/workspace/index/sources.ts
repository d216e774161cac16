import { closeSync, constants, lstatSync, openSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { detectCodec } from '../../editing/encoding.ts';
import { errorCode } from '../../host/errors.ts';

const LARGEST_FILE = 4 * 2 ** 20;
const MINIFIED_LINE = 1_000;
const GENERATED = /([.-]lock\.(json|yaml)|\.(lock|map|svg|min\.js|min\.css)|^go\.sum)$/i;

/** `stamp` changes whenever the file does. `isFresh`: it was written so lately that one more write might not show. */
export type Source = { path: string; stamp: string; isFresh: boolean };

/** Undefined for what is not worth indexing, or is gone. */
export function sourceAt(root: string, path: string): Source | undefined {
  if (GENERATED.test(basename(path))) return undefined;
  try {
    const stats = lstatSync(`${root}/${path}`);
    if (!stats.isFile() || stats.size > LARGEST_FILE) return undefined;
    const { size, mtimeMs, ctimeMs, ino } = stats;
    const tick = ctimeMs % 1000 === 0 ? 2_000 : 20;
    // No program can set a change time, so neither a restored modification time nor a clone can forge a stamp.
    const stamp = `${size} ${Math.trunc(mtimeMs)} ${Math.trunc(ctimeMs)} ${ino}`;
    return { path, stamp, isFresh: Math.abs(Date.now() - ctimeMs) < tick };
  } catch {
    return undefined;
  }
}

/** Empty for a file that is binary, minified, unreadable or gone. */
export async function readSource(root: string, path: string): Promise<string> {
  const bytes = bytesAt(`${root}/${path}`);
  const text = (await detectCodec(bytes))?.decode(bytes).replace(/^\ufeff/, '') ?? '';
  let lines = 0;
  for (let at = 0; lines * MINIFIED_LINE < text.length - 10 * MINIFIED_LINE; lines++) {
    at = text.indexOf('\n', at) + 1;
    if (at === 0) return '';
  }
  return text;
}

function bytesAt(path: string): Buffer {
  let file: number | undefined;
  try {
    // A link or a pipe may have taken the file's place since it was listed.
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return readFileSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'EACCES', 'EPERM'].includes(errorCode(error) ?? ''))
      return Buffer.alloc(0);
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
