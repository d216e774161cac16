// Uncommitted work rides through a rebase as commits, so that an abort or a kill at any point loses none of it.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GitFailure, git, gitText } from '../../host/git.ts';
import { conflictsIn, identityIn, isRebasing, makeCommit, stageAll, treeOfCommit, treeOfFiles } from './work.ts';

const STAGED = 'devstation: staged changes, held during a rebase';
const UNSTAGED = 'devstation: unstaged changes, held during a rebase';
const PLAIN = ['autoStash', 'autoSquash', 'updateRefs'].flatMap((name) => ['-c', `rebase.${name}=false`]);

async function hold(folder: string): Promise<void> {
  const head = await gitText(folder, ['rev-parse', 'HEAD']);
  const layers = { [STAGED]: await gitText(folder, ['write-tree']), [UNSTAGED]: await treeOfFiles(folder) };
  let tip = head;
  for (const [message, tree] of Object.entries(layers)) {
    if (tree === (await treeOfCommit(folder, tip))) continue;
    tip = await makeCommit(folder, { tree, parents: [tip], message, passing: true });
  }
  await git(folder, ['update-ref', 'HEAD', tip, head]);
  await git(folder, ['reset', '-q']);
}

/** Turns held work back into uncommitted changes. */
export async function release(folder: string): Promise<void> {
  const subject = (): Promise<string> => gitText(folder, ['log', '-1', '--no-show-signature', '--format=%s']);
  if ((await subject()) === UNSTAGED) await git(folder, ['reset', '-q', 'HEAD^']);
  if ((await subject()) === STAGED) await git(folder, ['reset', '-q', '--soft', 'HEAD^']);
}

export async function abandonRebase(folder: string): Promise<void> {
  if (isRebasing(folder)) await git(folder, ['rebase', '--abort']);
  await release(folder);
}

/** Returns the files in conflict; none when the rebase is complete. Any other failure abandons it. */
export async function runRebase(folder: string, args: string[]): Promise<string[]> {
  try {
    await git(folder, [...(await identityIn(folder)), ...PLAIN, 'rebase', ...args], { env: { GIT_EDITOR: ':' } });
  } catch (error) {
    const conflicts = error instanceof GitFailure ? await conflictsIn(folder) : [];
    if (conflicts.length > 0) return conflicts;
    await abandonRebase(folder);
    throw error;
  }
  await release(folder);
  return [];
}

export async function startRebase(folder: string, from: string, onto: string): Promise<string[]> {
  await hold(folder);
  return runRebase(folder, ['--merge', '--onto', onto, from]);
}

export async function continueRebase(folder: string): Promise<string[]> {
  await stageAll(folder);
  return runRebase(folder, ['--continue']);
}

export function withMarkers(folder: string, files: string[]): string[] {
  return files.filter((file) => {
    const path = join(folder, file);
    return lstatSync(path, { throwIfNoEntry: false })?.isFile() && /^(<{7}|>{7}) /m.test(readFileSync(path, 'latin1'));
  });
}
