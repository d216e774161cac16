// BM25 at two levels. A file scores for its text as a whole, for its best chunk, and for its path.
import type { Wanted } from './question.ts';
import { CHUNK_FIELDS, COUNT_BITS, IN_NAME } from './segment.ts';
import type { Part } from './update.ts';

const SATURATION = 1.6;
const LENGTH_EFFECT = 0.8;
const NAME_COUNTS_AS = 3;
const CHUNK_WEIGHT = 0.7;
const SYMBOL_WEIGHT = 3;

/** The lines of the file's best chunk; 0 when only its path matched. */
export type Ranked = { path: string; score: number; first: number; last: number };

type Tally = Part & { fileScores: Float32Array; chunkScores: Float32Array; bestChunks: Int32Array };
type Totals = { files: number; chunks: number; length: number };

const rarity = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

const strength = (count: number, relativeLength: number): number =>
  (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relativeLength));

/** Every file that holds a wanted term, in no order. */
export function rank(parts: Part[], wanted: Wanted[]): Ranked[] {
  const totals = { files: 0, chunks: 0, length: 0 };
  const tallies = parts.map((part) => startTally(part, totals));
  for (const one of wanted) {
    const matches = tallies.map((tally) => matchesOf(tally, one.term));
    const holders = matches.reduce((sum, { files }) => sum + files, 0);
    const weight = one.weight * rarity(holders, totals.files) * (one.isSymbol ? SYMBOL_WEIGHT : 1);
    for (const { tally, postings } of matches) score(tally, postings, weight, one.isSymbol === true, totals);
  }
  return tallies.flatMap(scoredFiles);
}

function startTally(part: Part, totals: Totals): Tally {
  const { chunks, paths, sizes } = part.segment;
  for (let file = 0; file < paths.length; file++) {
    if (!part.isLive[file] || sizes[file * 2] === 0) continue;
    totals.files++;
    totals.chunks += sizes[file * 2] as number;
    totals.length += sizes[file * 2 + 1] as number;
  }
  return {
    ...part,
    fileScores: new Float32Array(paths.length),
    chunkScores: new Float32Array(chunks.length / CHUNK_FIELDS),
    // The first chunk of a segment is a path, which has no lines and never scores. So 0 stands for none.
    bestChunks: new Int32Array(paths.length),
  };
}

/** The term's postings in live files, and the number of those files. */
function matchesOf(tally: Tally, term: number): { tally: Tally; postings: Int32Array; files: number } {
  const { segment, isLive } = tally;
  const bucket = segment.bucketOf(term);
  let [kept, files, previous] = [0, 0, -1];
  for (let at = 0; at < bucket.length; at += 2) {
    if (bucket[at] !== term) continue;
    const posting = bucket[at + 1] as number;
    const file = segment.chunks[(posting >>> COUNT_BITS) * CHUNK_FIELDS] as number;
    if (!isLive[file]) continue;
    if (file !== previous) files++;
    previous = file;
    bucket[kept++] = posting;
  }
  return { tally, postings: bucket.subarray(0, kept), files };
}

function score(tally: Tally, postings: Int32Array, weight: number, isSymbol: boolean, totals: Totals): void {
  const { segment, fileScores, chunkScores, bestChunks } = tally;
  const { chunks, sizes } = segment;
  let inChunk = 0;
  let inFile = 0;
  for (let at = 0; at < postings.length; at++) {
    const posting = postings[at] as number;
    const chunk = posting >>> COUNT_BITS;
    const next = at + 1 < postings.length ? (postings[at + 1] as number) >>> COUNT_BITS : -1;
    inChunk += (posting & (IN_NAME - 1)) + (posting & IN_NAME ? NAME_COUNTS_AS : 0);
    if (next === chunk) continue;

    const row = chunk * CHUNK_FIELDS;
    const file = chunks[row] as number;
    // A definition is no less a definition for being long.
    const chunkLength = isSymbol ? 1 : ((chunks[row + 3] as number) * totals.chunks) / totals.length;
    if (chunks[row + 1] === 0) (fileScores[file] as number) += weight * strength(inChunk, 1);
    else {
      (chunkScores[chunk] as number) += weight * strength(inChunk, chunkLength);
      if ((chunkScores[chunk] as number) > (chunkScores[bestChunks[file] as number] as number))
        bestChunks[file] = chunk;
      inFile += inChunk;
    }
    inChunk = 0;
    if (next >= 0 && chunks[next * CHUNK_FIELDS] === file) continue;

    const fileLength = isSymbol ? 1 : ((sizes[file * 2 + 1] as number) * totals.files) / totals.length;
    (fileScores[file] as number) += weight * strength(inFile, fileLength);
    inFile = 0;
  }
}

function scoredFiles({ segment: { chunks, paths }, fileScores, chunkScores, bestChunks }: Tally): Ranked[] {
  const ranked: Ranked[] = [];
  for (let file = 0; file < paths.length; file++) {
    if (fileScores[file] === 0) continue;
    const best = bestChunks[file] as number;
    ranked.push({
      path: paths[file] as string,
      score: (fileScores[file] as number) + CHUNK_WEIGHT * (chunkScores[best] as number),
      first: chunks[best * CHUNK_FIELDS + 1] as number,
      last: chunks[best * CHUNK_FIELDS + 2] as number,
    });
  }
  return ranked;
}
