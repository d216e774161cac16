// There is no manifest and no lock. A file counts as indexed while some segment holds its present stamp, and whatever
// is missing is indexed anew. So a kill, a damaged segment or a second process can cost time, but never a wrong answer.
import { setImmediate } from 'node:timers/promises';
import type { Workspace } from '../../host/paths.ts';
import { listFiles } from '../../host/ripgrep.ts';
import { createBatch } from './batch.ts';
import { discard, indexFolder, openSegments } from './folder.ts';
import { type Segment, writeSegment } from './segment.ts';
import { readSource, stampOf, UNSETTLED } from './sources.ts';

const SMALL_SEGMENT = 2 ** 20;
const MOST_SMALL_SEGMENTS = 8;
const LONGEST_STRETCH_MS = 12;

export type UpdateRequest = {
  workspace: Workspace;
  /** Takes a path from the root. Such a file is never read, and a segment that holds it is removed. */
  isWithheld(path: string): boolean;
  rebuild?: boolean;
  signal: AbortSignal;
  onProgress?(done: number, total: number): void;
};

/** `isLive` tells, for each file of the segment, whether this is the copy that counts. */
export type Part = { segment: Segment; isLive: boolean[] };

/** `updated` counts the files that were new or had changed. */
type Index = { parts: Part[]; files: number; updated: number; wasDamaged: boolean };

let latest: Promise<unknown> = Promise.resolve();

/** Brings the index up to date and lends it to `use`. Calls take turns, so parallel queries share one build. */
export function withIndex<Result>(request: UpdateRequest, use: (index: Index) => Result): Promise<Result> {
  const result = latest.then(() => updateAndUse(request, use));
  latest = Promise.allSettled([result]);
  return result;
}

async function updateAndUse<Result>(request: UpdateRequest, use: (index: Index) => Result): Promise<Result> {
  const { workspace, signal } = request;
  const pause = pacer(signal);
  const listed = await listFiles(workspace.root, signal);
  signal.throwIfAborted();
  const pending = new Map<string, number>();
  let looked = 0;
  for (const path of listed) {
    const stamp = request.isWithheld(path) ? undefined : stampOf(workspace.root, path);
    if (stamp !== undefined) pending.set(path, stamp);
    if (++looked % 512 === 0) await pause();
  }

  const files = pending.size;
  const folder = indexFolder(workspace);
  const { segments, damaged } = openSegments(folder);
  try {
    const found = request.rebuild ? [] : segments.map((segment) => claim(segment, pending));
    const updated = pending.size;
    const parts = worthKeeping(found, request.isWithheld);
    for (const { segment, isLive } of found.filter((part) => !parts.includes(part))) {
      for (const [file, path] of segment.paths.entries())
        if (isLive[file]) pending.set(path, segment.stamps[file] as number);
    }
    for (const old of segments) if (!parts.some(({ segment }) => segment === old)) discard(old.path);
    for await (const segment of build([...pending], folder, request)) {
      segments.push(segment);
      parts.push({ segment, isLive: segment.paths.map(() => true) });
    }
    return use({ parts, files, updated, wasDamaged: damaged > 0 });
  } finally {
    for (const segment of segments) segment.close();
  }
}

/** Takes the files that the segment holds in their present state out of `pending`. */
function claim(segment: Segment, pending: Map<string, number>): Part {
  const isLive = segment.stamps.map((stamp, file) => {
    const path = segment.paths[file] as string;
    return stamp !== UNSETTLED && pending.get(path) === stamp && pending.delete(path);
  });
  return { segment, isLive };
}

/** Segments that are mostly out of date are replaced, and small ones are merged once they pile up. */
function worthKeeping(parts: Part[], isWithheld: (path: string) => boolean): Part[] {
  const useful = parts.filter(
    ({ segment, isLive }) =>
      isLive.filter(Boolean).length * 2 >= isLive.length &&
      !segment.paths.some((path, file) => !isLive[file] && isWithheld(path)),
  );
  const large = useful.filter(({ segment }) => segment.bytes >= SMALL_SEGMENT);
  return useful.length - large.length > MOST_SMALL_SEGMENTS ? large : useful;
}

async function* build(sources: [string, number][], folder: string, request: UpdateRequest): AsyncGenerator<Segment> {
  const batch = createBatch();
  const pause = pacer(request.signal);
  for (const [done, [path, stamp]] of sources.entries()) {
    batch.add(path, stamp, await readSource(request.workspace.root, path));
    if (batch.isFull() || done === sources.length - 1) yield writeSegment(folder, batch.take());
    if (await pause()) request.onProgress?.(done + 1, sources.length);
  }
}

/** Lets keys, drawing and Ctrl-C through every few milliseconds. Resolves to whether it did. */
function pacer(signal: AbortSignal): () => Promise<boolean> {
  let since = Date.now();
  return async () => {
    if (Date.now() - since < LONGEST_STRETCH_MS) return false;
    await setImmediate();
    signal.throwIfAborted();
    since = Date.now();
    return true;
  };
}
