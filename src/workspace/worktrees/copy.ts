import { constants, cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, gitList } from '../../host/git.ts';
import { realPath } from '../../host/real-path.ts';
import type { Worktree } from './place.ts';

/** Copies what the patterns name from the checkout, where both sides ignore it, so that it is never committed. */
export async function copyIgnored({ repository, path }: Worktree, patterns: string[]): Promise<void> {
  const { default: picomatch } = await import('picomatch');
  const globs = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ''));
  const isWanted = picomatch(globs, { dot: true });
  const ignored = await gitList(repository, ['ls-files', '-z', '-oi', '--exclude-standard', '--directory']);
  // An ignored folder is listed whole, so a file inside one is found only by its exact name.
  const inFolders = globs.filter((glob) => ignored.some((entry) => entry.endsWith('/') && glob.startsWith(entry)));
  const wanted = [...ignored.filter((entry) => isWanted(entry.replace(/\/$/, ''))), ...inFolders];
  const input = wanted.map((entry) => `${entry}\0`).join('');
  const entries = (await askGit(path, ['check-ignore', '-z', '--stdin'], { input }))?.split('\0').slice(0, -1) ?? [];
  for (const entry of entries) {
    const name = entry.replace(/\/$/, '');
    const [from, to] = [join(repository, name), join(path, name)];
    if (name.split('/')[0] === '.devstation' || !existsSync(from) || realPath(path, to) !== to) continue;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true, force: false, mode: constants.COPYFILE_FICLONE });
  }
}
