import { hunksOf } from '../../editing/hunks.ts';
import type { FileChange } from '../../journal/events.ts';
import { blobOf, type Change, type Content, chainsOf } from './content.ts';
import { isBinary } from './merge.ts';
import type { Store } from './store.ts';

/** Past this, the remaining files of a huge change are listed without their lines being counted. */
const COUNTING_MS = 2_000;

const isListed = (content: Content): boolean =>
  content.kind === 'unsaved' ? content.reason === 'oversized' : blobOf(content) !== undefined;

/** One entry for each changed file. Folders and what git ignores are left out, unless a file tool wrote it. */
export function summarize(store: Store, changes: Change[]): FileChange[] {
  const deadline = Date.now() + COUNTING_MS;
  return [...chainsOf(changes)].flatMap(([path, chain]): FileChange[] => {
    const existed = chain.slice(0, 1).some(({ before }) => isListed(before) || before.kind === 'unsaved');
    const exists = chain.slice(-1).some(({ after }) => isListed(after) || after.kind === 'unsaved');
    if (!chain.some(({ before, after }) => isListed(before) || isListed(after))) return [];
    const file: FileChange = {
      path,
      change: existed ? (exists ? 'modified' : 'deleted') : 'added',
      added: 0,
      removed: 0,
    };
    for (const { before, after } of Date.now() < deadline ? chain : []) {
      const [old, next] = [textOf(store, before), textOf(store, after)];
      if (old === undefined || next === undefined) continue;
      const { added, removed } = hunksOf(old, next);
      file.added += added;
      file.removed += removed;
    }
    return [file];
  });
}

function textOf(store: Store, content: Content): string | undefined {
  if (content.kind === 'unsaved') return undefined;
  const blob = blobOf(content);
  if (!blob) return '';
  const bytes = store.read(blob);
  return bytes && !isBinary(bytes) ? bytes.toString('latin1') : undefined;
}
