// A layout as bubblewrap's arguments, with what only Linux needs.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { smallFile } from '../lenient-read.ts';
import { realPath } from '../real-path.ts';
import { pathFolders } from '../shell/programs.ts';
import type { Scratch } from '../shell/scratch.ts';
import { type Layout, type Rule, rulesOf } from './rules.ts';

const SHARED_FOLDERS = ['/', '/tmp', '/var', '/var/tmp', '/run'];
const KERNEL_FOLDERS = ['--dev', '/dev', '--proc', '/proc', '--ro-bind-try', '/sys', '/sys'];
const NPM_LOGIN = /_auth|_password|token|key\s*=|:\/\/[^/\s]*@/i;

/** The host's sockets mostly lie in /tmp and /run. Programs and the name server's address there are shown again. */
export function systemRules(scratch: Scratch): Rule[] {
  const standIn = scratch.temporary('tmp');
  const programs = pathFolders().flatMap((folder) => (/\/\.?bin$/.test(folder) ? [dirname(folder), folder] : [folder]));
  const shown = [...programs, realPath('/', '/etc/resolv.conf'), '/run/current-system'];
  return [
    { path: '/tmp', access: 'hide', standIn },
    { path: '/var/tmp', access: 'hide', standIn },
    { path: '/run', access: 'hide' },
    ...rulesOf(
      'show',
      shown.filter((path) => /^\/(tmp|run|var\/tmp)\//.test(path) && !SHARED_FOLDERS.includes(join(path, '.'))),
    ),
  ];
}

/** Sockets that programs on the host listen on now. Being read-only does not stop a connection. */
export function hostSockets(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
  return [...new Set(Array.from(paths, ([, path = '']) => path))];
}

export function mountArguments({ rules, pinned }: Layout, scratch: Scratch): { mounts: string[]; seal: string[] } {
  const mounts = ['--ro-bind', '/', '/', ...KERNEL_FOLDERS];
  const seal: string[] = [];
  const all = [...rules, ...rulesOf('write', pinned)].sort((a, b) => a.path.length - b.path.length);
  for (const { path, access, standIn } of all) {
    if (access === 'write' || standIn) mounts.push('--bind', standIn ?? path, path);
    else if (access !== 'hide') mounts.push('--ro-bind', path, path);
    else {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() || stats?.isSocket()) mounts.push('--ro-bind', harmlessCopy(path, scratch), path);
      if (stats?.isDirectory()) {
        mounts.push('--tmpfs', path);
        seal.push('--remount-ro', path);
      }
    }
    // A workspace at the root has just covered them with the host's.
    if (path === '/') mounts.push(...KERNEL_FOLDERS);
  }
  return { mounts, seal };
}

/** An empty file, except that npm keeps its registry and other settings. */
function harmlessCopy(path: string, scratch: Scratch): string {
  const isNpm = basename(path) === '.npmrc';
  const copy = join(scratch.temporary(), isNpm ? 'npmrc' : 'empty');
  const lines = isNpm ? smallFile(path).split('\n') : [];
  writeFileSync(copy, lines.filter((line) => !NPM_LOGIN.test(line)).join('\n'));
  return copy;
}
