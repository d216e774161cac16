import { join } from 'node:path';
import { gitFolders } from '../host/sandbox/repositories.ts';

/** Where a checkout's own HEAD and index are. In a worktree or a submodule, `.git` only points there. */
export const gitFolderOf = (root: string): string => gitFolders(join(root, '.git'))[0] ?? join(root, '.git');
