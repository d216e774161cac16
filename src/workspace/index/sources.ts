import { closeSync, constants, lstatSync, openSync, readFileSync } from 'node:fs';
import { detectCodec } from '../../editing/encoding.ts';
import { toLf } from '../../editing/line-endings.ts';
import { errorCode } from '../../host/errors.ts';

const LARGEST_FILE = 4 * 2 ** 20;
const MINIFIED_LINE = 1_000;
const GENERATED = /([.-]lock\.(json|yaml)|\.(lock|map|svg|min\.js|min\.css)|\bgo\.sum)$/i;

/** Matches no stamp, so the file is indexed again next time. */
export const UNSETTLED = -1;

const stir = (hash: number, value: number): number => {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** A number that changes whenever the file does. Undefined for what is not worth indexing, or is gone. */
export function stampOf(root: string, path: string): number | undefined {
  if (GENERATED.test(path)) return undefined;
  try {
    const stats = lstatSync(`${root}/${path}`);
    if (!stats.isFile() || stats.size > LARGEST_FILE) return undefined;
    const { size, mtimeMs, ctimeMs, ino } = stats;
    // Within one tick of the file system's clock, a further write might not show.
    if (Math.abs(Date.now() - ctimeMs) < (ctimeMs % 1000 === 0 ? 2_000 : 20)) return UNSETTLED;
    // No program can set a change time, so an edit shows even when the modification time is put back.
    return stir(stir(stir(stir(0, size), mtimeMs), ctimeMs), ino) >>> 2;
  } catch {
    return undefined;
  }
}

/** Empty for a file that is binary, minified, unreadable or gone. */
export async function readSource(root: string, path: string): Promise<string> {
  const bytes = bytesAt(`${root}/${path}`);
  const text = toLf((await detectCodec(bytes))?.decode(bytes).replace(/^\ufeff/, '') ?? '');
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
