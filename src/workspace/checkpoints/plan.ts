import { readdirSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import type { Workspace } from '../../host/paths.ts';
import { capture, statOf } from './capture.ts';
import { ABSENT, blobOf, type Change, type Content, chainsOf, isSame } from './content.ts';
import { isInReach } from './reach.ts';
import { type Reverted, revertChain } from './revert.ts';
import type { Store } from './store.ts';

/** `before` is what the path holds now. */
export type Step = Change & { isMerged: boolean };
export type Cause = Extract<Reverted, { cause: string }>['cause'] | 'foreign' | 'moved' | 'blocked';
export type Problem = { path: string; cause: Cause };
export type Plan = { steps: Step[]; conflicts: Problem[]; lost: Problem[]; warning?: string };

type Subject = {
  changes: Change[];
  /** When the changes began. */
  since?: number;
  /** An earlier attempt was killed. */
  isResumed?: boolean;
};

/** Works out how to take changes back. It changes no file of the user's. */
export async function planReversal(workspace: Workspace, store: Store, subject: Subject): Promise<Plan> {
  const { changes, since = 0, isResumed } = subject;
  const plan: Plan = { steps: [], conflicts: [], lost: [] };
  const absolute = (path: string): string => resolve(workspace.root, path);
  const chains = chainsOf(changes);
  for (const [path, chain] of chains) {
    if (!(await isInReach(workspace, path))) {
      plan.lost.push({ path, cause: 'foreign' });
      continue;
    }
    const current = obstacleAbove(workspace, absolute(path)) ? ABSENT : capture(store, absolute(path));
    const result = revertChain(store, isResumed ? chain.map((step) => restOf(step, current)) : chain, current);
    if (result.outcome !== 'reverted') {
      plan[result.outcome === 'lost' ? 'lost' : 'conflicts'].push({ path, cause: result.cause });
    } else if (!isSame(current, result.content)) {
      plan.steps.push({ path, before: current, after: result.content, isMerged: result.isMerged });
    }
  }

  keepFoldersInUse(plan, absolute);
  dropBlockedSteps(plan, workspace);
  keepMovedFiles(plan, chains, (path) => (statOf(absolute(path))?.mtimeMs ?? since) < since);
  // Again, for the files that now stay.
  keepFoldersInUse(plan, absolute);
  return plan;
}

/** A change of kind takes several moves: the old thing goes, the new one comes, and a folder then gets its mode. */
function restOf(step: Change, current: Content): Change {
  const isHalfDone = current.kind === 'absent' || (current.kind === 'folder' && step.before.kind === 'folder');
  return isHalfDone && step.before.kind !== step.after.kind ? { ...step, after: current } : step;
}

function dropBlockedSteps(plan: Plan, workspace: Workspace): void {
  const turningInto = (...kinds: Content['kind'][]): Set<string> =>
    new Set(
      plan.steps.filter(({ after }) => kinds.includes(after.kind)).map(({ path }) => resolve(workspace.root, path)),
    );
  const [folders, others] = [turningInto('folder'), turningInto('file', 'link')];
  withdraw(plan, 'conflicts', 'blocked', ({ path, after }) => {
    const absolute = resolve(workspace.root, path);
    const obstacle = obstacleAbove(workspace, absolute);
    if (obstacle) return !folders.has(obstacle);
    return after.kind !== 'absent' && parentsOf(workspace, absolute).some((parent) => others.has(parent));
  });
}

/** After `mv .env settings`, the added file is the only copy of one that cannot be brought back. */
function keepMovedFiles(
  plan: Plan,
  chains: Map<string, Change[]>,
  isOlderThanChanges: (path: string) => boolean,
): void {
  const wasRemoved = ({ path }: Problem): boolean =>
    chains.get(path)?.some(({ before, after }) => before.kind !== 'absent' && after.kind === 'absent') === true;
  const stranded = new Set(
    plan.conflicts.flatMap(({ path }) => chains.get(path) ?? []).map(({ before }) => blobOf(before)),
  );
  const hasRemovals = [...plan.lost, ...plan.conflicts].some(wasRemoved);
  withdraw(plan, 'lost', 'moved', ({ path, before }) => {
    return before.kind === 'file' && hasRemovals && (stranded.has(before.blob) || isOlderThanChanges(path));
  });
}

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
  return parent === path || `${workspace.root}${sep}`.startsWith(join(parent, sep))
    ? []
    : [...parentsOf(workspace, parent), parent];
}

/** A link or file that stands where one of the path's folders should. Nothing is read or written through it. */
export const obstacleAbove = (workspace: Workspace, path: string): string | undefined =>
  parentsOf(workspace, path).find((parent) => statOf(parent)?.isDirectory() === false);
