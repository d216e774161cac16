// What a worktree holds, committed or not, as git objects. Looking changes neither its index nor its files.
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { askGit, commitOf, git, gitList, gitText, isAncestor } from '../../host/git.ts';
import { gitFolderOf } from '../git-folder.ts';
import { baseRef, type Worktree } from './place.ts';

export type Size = { files: number; added: number; removed: number };

export type Work = {
  head: string;
  /** Every file that git does not ignore, as it is now. */
  tree: string;
  /** The commit of the base that the work builds on. */
  from: string;
  size: Size;
};

export type Base = { name: string; tip: string };

const MOST_PATCH_LINES = 5000;
const LONGEST_PATCH = 400_000;
const NOBODY = { name: 'devstation', email: 'devstation@localhost' };

/**
 * Not `git add`, which starts git inside nested repositories, under whatever config they have.
 * A submodule stays at the commit that is staged: one that lags behind after a rebase must not undo the base's move.
 */
export async function stageAll(folder: string, env?: Record<string, string>): Promise<void> {
  for (const kind of ['--modified', '--others']) {
    // As Latin-1, which keeps the bytes of a name in any encoding.
    const names = (await git(folder, ['ls-files', '-z', kind, '--exclude-standard'], { env })).toString('latin1');
    const isSubmodule = (name: string): boolean =>
      kind === '--modified' && existsSync(join(folder, Buffer.from(name, 'latin1').toString(), '.git'));
    const input = Buffer.from(
      names.replace(/([^\0]+)\0/g, (entry, name) => (isSubmodule(name) ? '' : entry)),
      'latin1',
    );
    if (input.length > 0)
      await git(folder, ['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { env, input });
  }
}

export async function treeOfFiles(folder: string): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'devstation-index-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  try {
    cpSync(join(gitFolderOf(folder), 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await stageAll(folder, env);
    return await gitText(folder, ['write-tree'], { env });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export const treeOfCommit = (folder: string, commit: string): Promise<string> =>
  gitText(folder, ['rev-parse', `${commit}^{tree}`]);

/** Where the base was rewritten, the commits that it dropped do not become the conversation's own. */
async function forkPoint(worktree: Worktree, head: string): Promise<string> {
  const { repository, base, start } = worktree;
  const shared = base && (await askGit(repository, ['merge-base', head, baseRef(worktree, base)]));
  if (!shared || shared === start) return start;
  const isRewritten = (await isAncestor(repository, shared, start)) && (await isAncestor(repository, start, head));
  return isRewritten ? start : shared;
}

export async function sizeOf(folder: string, from: string, to: string): Promise<Size> {
  const stat = await gitText(folder, ['diff-tree', '-r', '-M', '--shortstat', from, to]);
  const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(stat)?.[1] ?? 0);
  return { files: count('file'), added: count('insertion'), removed: count('deletion') };
}

export async function workOf(worktree: Worktree): Promise<Work> {
  const { path } = worktree;
  const [head, tree] = await Promise.all([gitText(path, ['rev-parse', 'HEAD']), treeOfFiles(path)]);
  const from = await forkPoint(worktree, head);
  return { head, tree, from, size: await sizeOf(path, from, tree) };
}

/** A change too long to read is given as a list of files, with the command that shows the rest. */
export async function patchOf(folder: string, from: string, to: string): Promise<string> {
  const { added, removed } = await sizeOf(folder, from, to);
  const diff = (...form: string[]): Promise<string> =>
    gitText(folder, ['-c', 'core.quotePath=false', 'diff-tree', '-r', '-M', ...form, from, to]);
  const patch = added + removed <= MOST_PATCH_LINES ? await diff('-p') : undefined;
  if (patch !== undefined && patch.length <= LONGEST_PATCH) return patch;
  const command = `git -C ${folder} diff ${from.slice(0, 12)} ${to.slice(0, 12)}`;
  return `${await diff('--stat=100', '--stat-count=200')}\nToo long to show here. All of it: ${command}`;
}

/** The user's name where git knows it. */
export async function identityIn(folder: string): Promise<string[]> {
  const isKnown = await askGit(folder, ['var', 'GIT_COMMITTER_IDENT']);
  return isKnown ? [] : Object.entries(NOBODY).flatMap(([key, value]) => ['-c', `user.${key}=${value}`]);
}

/** Moves no branch. A commit that is `passing` will be taken back, so it is not signed. */
export async function makeCommit(
  folder: string,
  { tree, parents, message, passing }: { tree: string; parents: string[]; message: string; passing?: boolean },
): Promise<string> {
  const signs = !passing && (await askGit(folder, ['config', '--bool', 'commit.gpgSign'])) === 'true';
  const options = [...(signs ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  const input = `${message.replaceAll('\0', '').trim()}\n`;
  return gitText(folder, [...(await identityIn(folder)), 'commit-tree', ...options, tree], { input });
}

/** Commits on the worktree's branch whatever part of the work is not committed, and returns the tip. */
export async function commitWork({ path }: Worktree, { head, tree }: Work, message: string): Promise<string> {
  if (tree === (await treeOfCommit(path, head))) return head;
  const commit = await makeCommit(path, { tree, parents: [head], message });
  await git(path, ['update-ref', 'HEAD', commit, head]);
  await git(path, ['reset', '-q']);
  return commit;
}

export const isRebasing = (folder: string): boolean =>
  ['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(gitFolderOf(folder), name)));

export const conflictsIn = async (folder: string): Promise<string[]> => [
  ...new Set((await gitList(folder, ['ls-files', '-z', '-u'])).map((entry) => entry.slice(entry.indexOf('\t') + 1))),
];

/** Conflict markers must never be taken for work. */
export async function requireSettled({ id, path }: Worktree): Promise<void> {
  if (isRebasing(path)) {
    throw new UserError('rebasing', `A rebase of ${id} is unfinished. \`devstation rebase ${id}\` takes it up.`);
  }
  const conflicts = await conflictsIn(path);
  if (conflicts.length > 0) {
    throw new UserError('conflict', `Resolve and stage the conflicts in ${path} first: ${conflicts.join(', ')}.`);
  }
}

/** The branch that `--base` names, else the worktree's own base. */
export async function baseOf(worktree: Worktree, named?: string): Promise<Base> {
  const base = named ?? worktree.base;
  const isName = base && (await askGit(worktree.repository, ['check-ref-format', baseRef(worktree, base)])) === '';
  const tip = isName && (await commitOf(worktree.repository, baseRef(worktree, base)));
  if (base && tip) return { name: base, tip };
  const cause = base ? `There is no branch "${base}".` : `${worktree.id} began on a detached HEAD, so it has no base.`;
  throw new UserError('no-base', `${cause} Name a branch with --base.`);
}
