import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, parse, resolve, sep } from 'node:path';
import { attempt } from './attempt.ts';

const MOST_LINKS = 40;
const LONGEST_PATH = 32_768;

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
    return attempt(() => realpathSync.native(whole)) ?? whole.slice(root.length).split(sep).reduce(step, root);
  }

  function step(folder: string, name: string): string {
    const next = join(folder, name);
    const target = attempt(() => readlinkSync(next));
    if (target !== undefined && links++ < MOST_LINKS) return follow(folder, target);
    return attempt(() => realpathSync.native(next)) ?? next;
  }

  return follow(cwd, expanded);
}
