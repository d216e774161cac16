import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt } from '../../host/attempt.ts';
import { UserError } from '../../host/errors.ts';
import { realPath } from '../../host/real-path.ts';
import { LONGEST_PATH } from '../files/target.ts';

const PATH_ARGUMENT = /path|file|dir|folder/i;
const DEEPEST = 200;

/**
 * The files that a call's arguments may name, as written and with links resolved. Nothing says which arguments are
 * paths, so one counts when its name suggests it or when the file exists: `process.env` is more often code.
 */
export function namedPaths(value: unknown, root: string, argument = '', depth = 0): string[] {
  if (depth > DEEPEST)
    throw new UserError('arguments', `Not run: the arguments nest more than ${DEEPEST} levels deep.`);
  if (Array.isArray(value)) return value.flatMap((item) => namedPaths(item, root, argument, depth + 1));
  if (typeof value === 'object' && value)
    return Object.entries(value).flatMap(([name, item]) => namedPaths(item, root, name, depth + 1));
  if (typeof value !== 'string' || value.length > LONGEST_PATH) return [];
  // File servers drop spaces and quotes around a path.
  const text = value.trim().replace(/^["']|["']$/g, '');
  if (!text || /[\0\n]|^https?:/.test(text)) return [];
  const written = attempt(() => fileURLToPath(text)) ?? text;
  const whole = resolve(root, written);
  const isPath = PATH_ARGUMENT.test(argument) || written.startsWith('~/') || existsSync(whole);
  return isPath ? [...new Set([realPath(root, written), whole])] : [];
}
