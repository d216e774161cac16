import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, type Workspace } from '../../host/paths.ts';
import { capture, statOf } from './capture.ts';
import { ABSENT, type Change, chainsOf, isSame } from './content.ts';
import { isInReach } from './reach.ts';
import { type Reverted, revertChain } from './revert.ts';
import type { Store } from './store.ts';

/** `before` is what the path holds now. */
export type Step = Change & { isMerged: boolean };
export type Cause = Extract<Reverted, { cause: string }>['cause'] | 'foreign' | 'moved' | 'blocked';
export type Problem = { path: string; cause: Cause };
export type Plan = { steps: Step[]; conflicts: Problem[]; lost: Problem[] };

export type Subject = {
  changes: Change[];
  /** When the changes began. */
  since?: number;
  /** An earlier attempt was killed, perhaps between removing a path and putting another kind of thing there. */
  isResumed?: boolean;
};

/** Works out how to take changes back. It changes no file of the user's. */
export async function planReversal(workspace: Workspace, store: Store, subject: Subject): Promise<Plan> {
  const { changes, since = 0, isResumed } = subject;
  const plan: Plan = { steps: [], conflicts: [], lost: [] };
  const absolute = (path: string): string => resolve(workspace.root, path);
  for (const [path, chain] of chainsOf(changes)) {
    if (!(await isInReach(workspace, path))) {
      plan.lost.push({ path, cause: 'foreign' });
      continue;
    }
    const current = obstacleAbove(workspace, absolute(path)) ? ABSENT : capture(store, absolute(path));
    const isHalfDone = isResumed && current.kind === 'absent' && chain[0]?.before.kind !== chain[0]?.after.kind;
    const result = revertChain(store, isHalfDone ? chain.map((step) => ({ ...step, after: ABSENT })) : chain, current);
    if (result.outcome !== 'reverted') {
      plan[result.outcome === 'lost' ? 'lost' : 'conflicts'].push({ path, cause: result.cause });
    } else if (!isSame(current, result.content)) {
      plan.steps.push({ path, before: current, after: result.content, isMerged: result.isMerged });
    }
  }

  // After `mv .env settings`, the added file is the only copy of the one that cannot be brought back.
  if (plan.lost.some(({ path }) => !statOf(absolute(path)))) {
    const isOld = (path: string): boolean => (statOf(absolute(path))?.mtimeMs ?? since) < since;
    withdraw(plan, 'lost', 'moved', ({ path, before }) => before.kind === 'file' && isOld(path));
  }
  keepFoldersInUse(plan, absolute);
  const becomesFolder = new Set(
    plan.steps.filter(({ after }) => after.kind === 'folder').map(({ path }) => absolute(path)),
  );
  const replaced = new Set(
    plan.steps.filter(({ after }) => blocksTheWay(after.kind)).map(({ path }) => absolute(path)),
  );
  withdraw(plan, 'conflicts', 'blocked', ({ path, after }) => {
    const obstacle = obstacleAbove(workspace, absolute(path));
    if (obstacle) return !becomesFolder.has(obstacle);
    return after.kind !== 'absent' && parentsOf(workspace, absolute(path)).some((parent) => replaced.has(parent));
  });
  return plan;
}

const blocksTheWay = (kind: Change['after']['kind']): boolean => kind === 'file' || kind === 'link';

function withdraw(plan: Plan, list: 'lost' | 'conflicts', cause: Cause, applies: (step: Step) => boolean): void {
  plan.steps = plan.steps.filter((step) => {
    if (!applies(step)) return true;
    plan[list].push({ path: step.path, cause });
    return false;
  });
}

/** A folder goes only when everything in it goes. */
function keepFoldersInUse(plan: Plan, absolute: (path: string) => string): void {
  const removed = new Set<string>();
  const kept = new Set<Step>();
  for (const step of plan.steps.toReversed()) {
    const path = absolute(step.path);
    const leavesFolder = step.before.kind === 'folder' && step.after.kind !== 'folder';
    if (leavesFolder && readdirSync(path).some((name) => !removed.has(join(path, name)))) {
      kept.add(step);
      if (step.after.kind !== 'absent') plan.conflicts.push({ path: step.path, cause: 'replaced' });
    } else if (step.after.kind === 'absent') removed.add(path);
  }
  plan.steps = plan.steps.filter((step) => !kept.has(step));
}

/** Outermost first, below the workspace root. */
function parentsOf(workspace: Workspace, path: string): string[] {
  const parent = dirname(path);
  return parent === path || isInside(parent, workspace.root) ? [] : [...parentsOf(workspace, parent), parent];
}

/** A link or file that stands where one of the path's folders should. Nothing is read or written through it. */
export const obstacleAbove = (workspace: Workspace, path: string): string | undefined =>
  parentsOf(workspace, path).find((parent) => statOf(parent)?.isDirectory() === false);
