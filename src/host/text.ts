import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { UserError } from './errors.ts';

const LARGEST_TEXT_FILE = 8 * 2 ** 20;

/** Bytes as text, without a BOM. */
export async function decodeText(bytes: Uint8Array): Promise<string> {
  const encoding = isUtf8(bytes) ? 'utf-8' : (await import('chardet')).default.detect(bytes);
  return new TextDecoder(encoding ?? 'utf-8').decode(bytes);
}

/** A small file that people write by hand (settings, instructions, skills), or undefined when there is none. */
export async function readText(path: string): Promise<string | undefined> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > LARGEST_TEXT_FILE) {
    throw new UserError('file', `${path} must be a text file of at most 8 MB. Replace or remove it.`);
  }
  return decodeText(readFileSync(path)).catch(() => {
    throw new UserError('file', `${path} is in an encoding that cannot be read. Save it as UTF-8.`);
  });
}
