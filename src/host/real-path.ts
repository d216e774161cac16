import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, parse, resolve, sep } from 'node:path';
import { attempt } from './attempt.ts';

const MOST_LINKS = 40;
const LONGEST_PATH = 32_768;
const MOST_GUESSES = 5;

/** Looks first, because an exception costs more than ten system calls. */
const existing = (path: string): string | undefined =>
  existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined;

/** Where the system would really go for `path`, even if nothing is there yet or a link on the way dangles. */
export function realPath(cwd: string, path: string): string {
  const expanded =
    path === '~' || path.startsWith('~/') || path.startsWith(`~${sep}`) ? homedir() + path.slice(1) : path;
  if (expanded.length > LONGEST_PATH) return resolve(cwd, expanded);
  let links = 0;

  function follow(folder: string, route: string): string {
    // POSIX follows a link before it applies `..`, so the route must not be tidied first. Windows tidies first.
    const whole = sep === '\\' ? resolve(folder, route) : isAbsolute(route) ? route : `${folder}/${route}`;
    const { root } = parse(whole);
    const names = whole.slice(root.length).split(sep);
    // Most paths that are asked about lack only their last few names.
    for (let count = names.length; count > Math.max(0, names.length - MOST_GUESSES); count--) {
      const start = existing(root + names.slice(0, count).join(sep));
      if (start) return names.slice(count).reduce(step, start);
    }
    return names.reduce(step, root);
  }

  function step(folder: string, name: string): string {
    const next = join(folder, name);
    const stats = attempt(() => lstatSync(next, { throwIfNoEntry: false }));
    const target = stats?.isSymbolicLink() && attempt(() => readlinkSync(next));
    if (target && links++ < MOST_LINKS) return follow(folder, target);
    return (stats && existing(next)) ?? next;
  }

  return follow(cwd, expanded);
}
