// A schedule that mostly reports would otherwise leave a whole checkout and a branch behind on every run.
import { tryLock } from '../host/lock.ts';
import { findWorkspace } from '../host/paths.ts';
import { conversationFolder } from '../journal/store.ts';
import { worktreeOf } from '../workspace/worktrees/place.ts';
import { holdingsOf, removeWorktree } from '../workspace/worktrees/remove.ts';
import { conversationsOf, type RunRecord } from './last-run.ts';

/** Removes the worktrees of a run that hold nothing at all. Continuing the conversation makes them again. */
export async function tidyAfter(record: RunRecord): Promise<void> {
  for (const conversation of conversationsOf(record)) {
    const workspace = findWorkspace(record.folder);
    const worktree = worktreeOf(workspace, conversation);
    if (!worktree) continue;
    const lock = tryLock(conversationFolder(workspace, conversation.id));
    if ('holder' in lock) continue;
    try {
      const { commits, files, ignored } = await holdingsOf(worktree, []);
      if (commits + files.length + ignored.length === 0) await removeWorktree(worktree);
    } finally {
      lock.release();
    }
  }
}
