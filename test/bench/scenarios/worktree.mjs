import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { GOAL, runScript } from './headless.mjs';

/** What `--worktree` adds to the wait for the first request, beside a bare `git worktree add`. */
export async function worktree(context) {
  const { agent } = context;
  const git = (...args) => execFileSync('git', args, { cwd: agent.cwd, env: agent.env, encoding: 'utf8' });
  const untilRequest = async (...flags) => {
    const { startedAt, requests } = await runScript(context, [], { argv: [...agent.headless(GOAL), ...flags] });
    return requests[0].at - startedAt;
  };
  const worktrees = join(agent.env.HOME, '.devstation/worktrees');
  // Each is removed before the next is made, so that both find the disk in the same state.
  const clear = () => {
    rmSync(worktrees, { recursive: true, force: true });
    git('worktree', 'prune');
    execFileSync('sync');
  };

  const plain = await untilRequest();
  const added = (await untilRequest('--worktree')) - plain;
  clear();
  const startedAt = performance.now();
  git('worktree', 'add', '-q', '-b', `bare-${Date.now()}`, join(worktrees, 'bare'));
  const bare = performance.now() - startedAt;
  clear();
  return {
    'plain run, ms': plain,
    'added by --worktree, ms': added,
    'git worktree add, ms': bare,
    ratio: added / bare,
  };
}
