import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { displayPath, type Workspace } from '../host/paths.ts';
import { gitFolders } from '../host/sandbox/repositories.ts';
import { isTrusted, type TrustItem } from '../host/trust.ts';

type Entry = { key: string; value: string };

/** Keys whose value is a program. Attributes can only pick a driver that one of these defines. */
const STARTS_PROGRAM = new RegExp(
  `^(${[
    'core\\.(fsmonitor|pager|editor|askpass|sshcommand|gitproxy|alternaterefscommand)',
    'pager\\..*|sequence\\.editor|interactive\\.difffilter|uploadpack\\.packobjectshook|gc\\.recentobjectshook',
    'diff\\.external|.*\\.(textconv|command|cmd|driver|program|defaultkeycommand)|(difftool|mergetool|man|browser)\\..*\\.path',
    'filter\\..*\\.(clean|smudge|process)|lfs\\.(customtransfer|extension)\\..*|credential\\.(.*\\.)?helper',
    'remote\\..*\\.(uploadpack|receivepack|vcs)|protocol\\.(ext\\.)?allow',
  ].join('|')})$`,
  'is',
);
/** These run a program only when the value starts with `!`. */
const MAY_BE_SHELL = /^(alias\..*|submodule\..*\.update)$/is;
const INCLUDE = /^include(if\..*)?\.path$/is;
const ORDINARY_VALUE =
  /^(|true|false|cat|less|never|git-lfs (clean -- %f|smudge -- %f|filter-process)|store|cache|osxkeychain|manager|libsecret)$/;
/** The only hook that a command such as `git status` starts. The others wait for a commit or a push. */
const READING_HOOK = 'post-index-change';

const TOKEN =
  /\s+|[#;].*|\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\]|([a-z][\w-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|[^"\\\n#;]|\\[\s\S])*))?/giy;
const LARGEST_FILE = 2 ** 20;
const MOST_FILES = 500;

function smallFile(path: string): string | undefined {
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (!stats || stats.isDirectory()) return '';
  return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path, 'utf8') : undefined;
}

/** Read here, since asking git would cost a process on every step. Undefined when any of it is not understood. */
function readEntries(path: string): Entry[] | undefined {
  const text = smallFile(path)?.replaceAll('\r\n', '\n');
  // A comment ends at a line feed for git, but at other line breaks too for a regular expression.
  if (text === undefined || /[\r\u2028\u2029]/.test(text)) return undefined;
  const entries: Entry[] = [];
  let section = '';
  let end = 0;
  for (const [token, name, subsection, key, value = 'true'] of text.matchAll(TOKEN)) {
    end += token.length;
    if (name) section = subsection === undefined ? name : `${name}.${subsection}`;
    if (!key) continue;
    entries.push({ key: `${section}.${key}`, value: value.replace(/\\\n|\\(["\\])|"/g, '$1').trim() });
  }
  return end === text.length ? entries : undefined;
}

const pathFrom = (folder: string, path: string): string => resolve(folder, path.replace(/^~(?=\/)/, homedir));

/** Each git folder that a command here would use, with its checkout. `git status` enters submodules too. */
function repositories({ root, cwd }: Workspace): Map<string, string> {
  const checkouts = new Set([root]);
  for (const checkout of checkouts) {
    const paths = readEntries(join(checkout, '.gitmodules'))?.filter(({ key }) => /\.path$/i.test(key)) ?? [];
    for (const { value } of paths) if (checkouts.size < MOST_FILES) checkouts.add(resolve(checkout, value));
  }
  const found = new Map(
    [...checkouts].flatMap((checkout) => gitFolders(join(checkout, '.git')).map((folder) => [folder, checkout])),
  );
  // A clone can carry a bare repository as ordinary files, and git prefers it to the one above.
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, 'HEAD'))) found.set(folder, folder);
    if (folder === root || folder === dirname(folder)) return found;
  }
}

function programsIn(gitFolder: string, checkout: string, workspace: Workspace): { line: string; content?: string }[] {
  const found: { line: string; content?: string }[] = [];
  const hookFolders = [join(gitFolder, 'hooks')];
  const files = new Set([join(gitFolder, 'config'), join(gitFolder, 'config.worktree')]);
  for (const file of files) {
    const entries = files.size > MOST_FILES ? undefined : readEntries(file);
    if (!entries)
      found.push({ line: `use ${displayPath(workspace, file)}, which could not be checked`, content: smallFile(file) });
    for (const { key, value } of entries ?? []) {
      if (INCLUDE.test(key)) files.add(pathFrom(dirname(file), value));
      if (/^core\.hookspath$/i.test(key)) hookFolders.push(pathFrom(checkout, value));
      const isProgram = STARTS_PROGRAM.test(key)
        ? !ORDINARY_VALUE.test(value)
        : MAY_BE_SHELL.test(key) && value.startsWith('!');
      if (isProgram) found.push({ line: `run ${value} (${key})` });
    }
  }
  for (const hook of hookFolders.map((folder) => join(folder, READING_HOOK)).filter(existsSync)) {
    found.push({ line: `run the hook ${displayPath(workspace, hook)}`, content: smallFile(hook) });
  }
  return found;
}

/** The programs that a repository's own config would have git start. Undefined in the ordinary case of none. */
export function gitConfigTrustItem(workspace: Workspace): TrustItem | undefined {
  const programs = [...repositories(workspace)].flatMap(([folder, checkout]) =>
    programsIn(folder, checkout, workspace),
  );
  if (programs.length === 0) return undefined;
  return {
    source: '.git/config',
    content: JSON.stringify(programs),
    allows: programs.map(({ line }) => `let git ${line}`),
  };
}

export async function isGitConfigTrusted(workspace: Workspace): Promise<boolean> {
  const item = gitConfigTrustItem(workspace);
  return !item || isTrusted(workspace, item);
}
