import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { entriesOf, smallFile } from '../lenient-read.ts';

const MOST_FOLDERS = 500;
const DEEPEST = 4;
const GENERATED = new Set(['node_modules', 'target', 'dist', 'build', 'venv', '__pycache__']);

/** Every `.git` under the root that a short, shallowest-first search finds. The root's own is always listed. */
export function findRepositories(root: string): string[] {
  const found = new Set([join(root, '.git')]);
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (name === '.git') found.add(join(folder, name));
      const worthALook = entry.isDirectory() && !name.startsWith('.') && !GENERATED.has(name);
      if (worthALook && depth < DEEPEST && queue.length < MOST_FOLDERS) {
        queue.push({ folder: join(folder, name), depth: depth + 1 });
      }
    }
  }
  return [...found];
}

function pointerIn(file: string): string | undefined {
  const target = smallFile(file)
    .replace(/^gitdir:/, '')
    .trim();
  return target ? resolve(dirname(file), target) : undefined;
}

/** Where git keeps a repository's data: `.git` itself, or for a worktree or submodule the folders that it names. */
export function gitFolders(dotGit: string): string[] {
  const own = pointerIn(dotGit) ?? dotGit;
  const common = pointerIn(join(own, 'commondir')) ?? own;
  // A pointer or link is the project's word, and must not make just any folder writable.
  return [...new Set([own, common])].filter(
    (folder) => existsSync(join(folder, 'HEAD')) && existsSync(join(common, 'objects')),
  );
}

/** Hooks that live in the working tree: the folder that `core.hooksPath` names, and files that hooks link to. */
export function hooksInTree(dotGit: string): string[] {
  const tree = dirname(dotGit);
  return gitFolders(dotGit).flatMap((folder) => {
    const named = /^[ \t]*hooksPath[ \t]*=[ \t]*"?([^"#;\r\n]+)/im.exec(smallFile(join(folder, 'config')))?.[1];
    const hooks = named ? resolve(tree, named.trim()) : join(folder, 'hooks');
    const links = entriesOf(hooks).filter((entry) => entry.isSymbolicLink());
    return [...(named && hooks !== tree ? [hooks] : []), ...links.map(({ name }) => join(hooks, name))];
  });
}

/** What in a git folder can make git run a program, also for its worktrees and submodules. */
export function gitSettings(folder: string): string[] {
  const own = ['config', 'config.worktree', 'commondir', 'hooks'].map((name) => join(folder, name));
  return [
    ...own,
    ...['worktrees', 'modules'].flatMap((name) => gitFoldersUnder(join(folder, name))).flatMap(gitSettings),
  ];
}

function gitFoldersUnder(parent: string): string[] {
  return entriesOf(parent)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(parent, name))
    .flatMap((folder) => (existsSync(join(folder, 'HEAD')) ? [folder] : gitFoldersUnder(folder)));
}
