import { type Stats, statSync } from 'node:fs';
import { basename, dirname, join, parse, relative, sep } from 'node:path';
import { errorCode, UserError } from '../../host/errors.ts';
import { isInside, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';

const WINDOWS_DEVICE = /^(nul|con|prn|aux|com\d|lpt\d) *(\.|$)/i;
export const LONGEST_PATH = 4096;

/** `path` is real and absolute. `name` is what the model can send back: from its folder, or whole when outside. */
export type Target = { path: string; name: string };

/** `keepLink` names a link itself, for a delete or a move, rather than the file behind it. */
export function locate(workspace: Workspace, given: string, keepLink = false): Target {
  if (given.length > LONGEST_PATH) throw new UserError('arguments', 'path must have at most 4,096 characters.');
  if (given.trim() === '' || /[\0\n]/.test(given)) {
    throw new UserError('arguments', 'path must be the name of a file, such as src/main.js.');
  }
  if (process.platform === 'win32' && given.split(/[\\/]/).some((part) => WINDOWS_DEVICE.test(part))) {
    throw new UserError('file', `${given} is the name of a device on Windows, not of a file. Choose another name.`);
  }
  const { cwd } = workspace;
  const path = keepLink ? join(realPath(cwd, dirname(given)), basename(given)) : realPath(cwd, given);
  return { path, name: nameOf(workspace, path) };
}

export function nameOf({ root, cwd }: Workspace, path: string): string {
  return isInside(root, path) ? relative(cwd, path).replaceAll(sep, '/') || '.' : path;
}

/** Undefined when nothing is there. Pipes and devices are refused, because reading one may never end. */
export function inspect({ path, name }: Target): Stats | undefined {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) !== 'ELOOP') throw error;
    throw new UserError('file', `${name} is a loop of symbolic links, with no file behind it.`);
  }
  if (!stats || stats.isFile() || stats.isDirectory()) return stats;
  throw new UserError('file', `${name} is a pipe, socket or device, not a file. Use the shell for it.`);
}

/** Models often get the folder, the letter case or the extension wrong, so this names the files that they may mean. */
export async function missing(workspace: Workspace, { path, name }: Target): Promise<UserError> {
  const { listFiles } = await import('../../host/ripgrep.ts');
  const files = await listFiles(workspace.root, AbortSignal.timeout(1_000));
  const sharing = (part: 'base' | 'name'): string[] => {
    const wanted = parse(path)[part].toLowerCase();
    return files.filter((file) => parse(file)[part].toLowerCase() === wanted);
  };
  const alike = [...new Set([...sharing('base'), ...sharing('name')])].slice(0, 3);
  const names = alike.map((file) => nameOf(workspace, join(workspace.root, file)));
  const advice = names.length ? `Did you mean ${names.join(' or ')}?` : 'Use search to list the files.';
  return new UserError('file', `${name} does not exist. ${advice}`);
}
