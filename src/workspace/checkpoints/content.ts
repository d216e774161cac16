import * as v from 'valibot';

const blob = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}$/));
const mode = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(0o7777));
const reason = v.picklist(['ignored', 'oversized', 'limit', 'unreadable']);

/**
 * What a path holds. A `blob` is the id that git would give the raw bytes. A `stamp` changes whenever the file does.
 * `borrowedSize` marks bytes that were left in the user's repository; the size proves later that they are the same.
 */
export const ContentSchema = v.variant('kind', [
  v.object({ kind: v.literal('absent') }),
  v.object({ kind: v.literal('folder'), mode }),
  v.object({ kind: v.literal('link'), blob, stamp: v.string() }),
  v.object({ kind: v.literal('file'), blob, mode, stamp: v.string(), borrowedSize: v.optional(v.number()) }),
  v.object({ kind: v.literal('unsaved'), reason, stamp: v.string() }),
]);

export const ChangeSchema = v.object({ path: v.string(), before: ContentSchema, after: ContentSchema });

export type Content = v.InferOutput<typeof ContentSchema>;
export type FileContent = Extract<Content, { kind: 'file' }>;
export type UnsavedReason = v.InferOutput<typeof reason>;
/** `path` is as `displayPath` gives it. */
export type Change = v.InferOutput<typeof ChangeSchema>;

export const ABSENT: Content = { kind: 'absent' };

export const blobOf = (content: Content): string | undefined => ('blob' in content ? content.blob : undefined);
export const stampOf = (content: Content): string | undefined => ('stamp' in content ? content.stamp : undefined);
export const modeOf = (content: Content): number | undefined => ('mode' in content ? content.mode : undefined);

export const holdsBytes = ({ before, after }: Change): boolean => 'blob' in before || 'blob' in after;

export function isSame(a: Content, b: Content): boolean {
  if (a.kind === 'unsaved') return b.kind === 'unsaved' && a.stamp === b.stamp;
  return a.kind === b.kind && blobOf(a) === blobOf(b) && modeOf(a) === modeOf(b);
}

export const inverse = ({ path, before, after }: Change): Change => ({ path, before: after, after: before });

/**
 * Each path's changes, oldest first and sorted by path. Changes that follow on from each other are joined,
 * so a path has several only when someone else changed it in between.
 */
export function chainsOf(changes: Change[]): Map<string, Change[]> {
  const chains = new Map<string, Change[]>();
  for (const { path, before, after } of changes) {
    const chain = chains.get(path) ?? [];
    const last = chain.at(-1);
    const start = last && isSame(last.after, before) ? (chain.pop() as Change).before : before;
    if (after.kind === 'unsaved' || !isSame(start, after)) chain.push({ path, before: start, after });
    chains.set(path, chain);
  }
  return new Map([...chains].filter(([, chain]) => chain.length > 0).sort(([a], [b]) => (a < b ? -1 : 1)));
}
