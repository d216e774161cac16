// Undo and redo are one operation: take some changes back, around whatever has happened to the files since.
import { attempt } from '../../host/attempt.ts';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { applySteps } from './apply.ts';
import { type Change, inverse } from './content.ts';
import { changesOf, latestCheckpoints, missingPaths, readCheckpoints } from './history.ts';
import { keepCopies } from './keep.ts';
import { mend } from './mend.ts';
import { type Plan, planReversal } from './plan.ts';
import { accountFor } from './prune.ts';
import { openStore } from './store.ts';
import { readUndos, type Undo, writeUndos } from './undos.ts';

export type Reversal = {
  direction: 'undo' | 'redo';
  turns: number[];
  /** What the user asked for in the first of those turns. */
  prompt?: string;
  /** As in `Undo`. */
  rewoundAt?: number;
  /** It completes an undo or redo that was killed. */
  resumes: boolean;
  /** The paths that changed while a command ran, where a user's save at the same time would look the same. */
  byCommand: Set<string>;
  /** From the files as they are now. */
  plan(): Promise<Plan>;
  /**
   * `announce` writes to the journal, and is repeated by the next attempt if a kill comes first.
   * Returns the folder with copies of the files in `byCommand`, as they were.
   */
  apply(plan: Plan, announce: () => void): string | undefined;
};

type Target = Partial<Pick<Reversal, 'prompt' | 'byCommand'>> & {
  undo: Undo;
  earlier: Undo[];
  changes: Change[];
  missing?: string[];
  since?: number;
};

export async function prepareUndo(
  workspace: Workspace,
  id: string,
  count = '1',
  rewoundAt?: number,
): Promise<Reversal> {
  const checkpoints = latestCheckpoints(await readCheckpoints(workspace, id), count);
  const undos = readUndos(workspace, id);
  const last = undos.at(-1);
  if (last?.isUnfinished) {
    return reversal(workspace, id, 'undo', {
      undo: last,
      earlier: undos.slice(0, -1),
      changes: last.steps.map(inverse),
    });
  }
  const [first] = checkpoints;
  if (!first)
    throw new UserError('nothing-to-undo', 'Nothing to undo: this conversation has no changes to files in effect.');
  const missing = missingPaths(checkpoints);
  if (checkpoints.every(({ changes }) => !changes)) {
    const message = `Cannot restore ${missing.join(', ')}: the checkpoint was pruned or removed from .devstation/checkpoints. Nothing was changed.`;
    throw new UserError('no-checkpoint', message);
  }
  const changes = changesOf(checkpoints);
  const undo = { turns: checkpoints.map(({ turn }) => turn), steps: [], rewoundAt };
  return reversal(workspace, id, 'undo', {
    undo,
    earlier: undos,
    changes,
    missing,
    since: Date.parse(first.startedAt),
    prompt: first.prompt,
    byCommand: new Set(changes.filter(({ type }) => type === 'command').map(({ path }) => path)),
  });
}

export function prepareRedo(workspace: Workspace, id: string): Reversal {
  const earlier = readUndos(workspace, id);
  const undo = earlier.pop();
  if (!undo) throw new UserError('nothing-to-redo', 'Nothing to redo: this conversation has no undo to take back.');
  return reversal(workspace, id, 'redo', { undo, earlier, changes: undo.steps });
}

function reversal(workspace: Workspace, id: string, direction: Reversal['direction'], target: Target): Reversal {
  const { undo, earlier, changes, missing = [], since, prompt, byCommand = new Set() } = target;
  const store = openStore(workspace);
  return {
    direction,
    turns: undo.turns,
    rewoundAt: undo.rewoundAt,
    resumes: undo.isUnfinished === true,
    prompt,
    byCommand,
    async plan() {
      const warning = undo.isUnfinished ? await mend(workspace, store, undo.steps) : undefined;
      const plan = await planReversal(workspace, store, { changes, since, isResumed: undo.isUnfinished });
      return {
        ...plan,
        warning,
        lost: [...plan.lost, ...missing.map((path) => ({ path, cause: 'missing' as const }))],
      };
    },
    apply(plan, announce) {
      // A resumed plan lacks the steps that were taken before the kill.
      const steps = undo.isUnfinished ? undo.steps : direction === 'undo' ? plan.steps : plan.steps.map(inverse);
      const doubtful = plan.steps.filter(({ path }) => byCommand.has(path));
      const record = { ...undo, steps, copies: keepCopies(workspace, id, doubtful) ?? undo.copies };
      writeUndos(workspace, id, [...earlier, { ...record, isUnfinished: true }]);
      applySteps(workspace, store, plan.steps);
      announce();
      writeUndos(workspace, id, direction === 'undo' ? [...earlier, { ...record, isUnfinished: false }] : earlier);
      // A failure now must not have the user run it again, which would take back one turn more.
      attempt(() => accountFor(workspace, store.addedBytes()));
      return direction === 'undo' ? record.copies : undefined;
    },
  };
}
