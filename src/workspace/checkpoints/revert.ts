import { blobOf, type Change, type Content, isSame, type UnsavedReason } from './content.ts';
import { mergeBytes } from './merge.ts';
import type { Store } from './store.ts';

export type Reverted =
  | { outcome: 'reverted'; content: Content; isMerged: boolean }
  | { outcome: 'conflict'; cause: 'edited' | 'deleted' | 'replaced' }
  | { outcome: 'lost'; cause: UnsavedReason | 'outgrown' | 'missing' };

/** What a path that now holds `current` would hold without one chain of changes. Merged contents go to the store. */
export function revertChain(store: Store, chain: Change[], current: Content): Reverted {
  let content = current;
  let isMerged = false;
  for (const change of chain.toReversed()) {
    const step = revertChange(store, change, content);
    if (step.outcome !== 'reverted') return step;
    content = step.content;
    isMerged ||= step.isMerged;
  }
  return { outcome: 'reverted', content, isMerged };
}

function revertChange(store: Store, { before, after }: Change, current: Content): Reverted {
  const to = (content: Content, isMerged = false): Reverted => ({ outcome: 'reverted', content, isMerged });
  if (before.kind !== 'unsaved' && isSame(current, before)) return to(current);
  for (const content of [before, after, current]) {
    if (content.kind !== 'unsaved') continue;
    const isOutgrown = content === current && content.reason === 'oversized';
    return { outcome: 'lost', cause: isOutgrown ? 'outgrown' : content.reason };
  }
  const oldBlob = blobOf(before);
  const oldBytes = oldBlob === undefined ? undefined : store.read(oldBlob);
  if (oldBlob && !oldBytes) return { outcome: 'lost', cause: 'missing' };

  if (current.kind !== after.kind) {
    if (current.kind === 'folder' && before.kind === 'folder') return to(current);
    return { outcome: 'conflict', cause: current.kind === 'absent' ? 'deleted' : 'replaced' };
  }
  const isUntouched = blobOf(current) === blobOf(after);
  if (before.kind !== 'file' || after.kind !== 'file' || current.kind !== 'file') {
    return isUntouched ? to(before) : { outcome: 'conflict', cause: 'edited' };
  }
  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (isUntouched || current.blob === before.blob) return to({ ...before, mode });
  if (before.blob === after.blob) return to({ ...current, mode });

  const [common, now] = [store.read(after.blob), store.read(current.blob)];
  if (!oldBytes || !common || !now) return { outcome: 'lost', cause: 'missing' };
  const merged = mergeBytes(common, now, oldBytes);
  if (!merged) return { outcome: 'conflict', cause: 'edited' };
  return to({ kind: 'file', blob: store.save(merged), mode, stamp: before.stamp }, true);
}
