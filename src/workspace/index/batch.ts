import { basename } from 'node:path';
import { chunksOf } from './chunks.ts';
import { CHUNK_FIELDS, COUNT_BITS, type Contents, IN_NAME } from './segment.ts';
import { eachTerm, symbolOf } from './terms.ts';

/** Bounds the memory that indexing takes, and the work that is repeated when a segment is replaced. */
const FULL = 2 ** 20;
const SLOTS = 2 ** 16;

type Batch = {
  add(path: string, stamp: number, text: string): void;
  isFull(): boolean;
  /** What was added since the last call. It is valid until the next `add`. */
  take(): Contents;
};

/** Gathers the postings of files for one segment. */
export function createBatch(): Batch {
  let paths: string[] = [];
  let stamps: number[] = [];
  let sizes: number[] = [];
  let chunks: number[] = [];
  let postings = new Int32Array(2 ** 16);
  let used = 0;
  // Where a term was last posted. Two terms that share a slot only cost a second posting, which ranking adds up.
  const latest = new Int32Array(SLOTS);
  let chunkStart = 0;
  let length = 0;
  let fileLength = 0;

  function post(term: number): number {
    const known = latest[term % SLOTS] as number;
    if (known >= chunkStart && known < used && postings[known] === term) return known + 1;
    if (used === postings.length) {
      const larger = new Int32Array(used * 2);
      larger.set(postings);
      postings = larger;
    }
    latest[term % SLOTS] = used;
    postings[used++] = term;
    postings[used] = (chunks.length / CHUNK_FIELDS) << COUNT_BITS;
    return used++;
  }

  function count(term: number): void {
    const at = post(term);
    const value = postings[at] as number;
    if ((value & (IN_NAME - 1)) < IN_NAME - 1) postings[at] = value + 1;
    length++;
  }

  function mark(term: number): void {
    const at = post(term);
    postings[at] = (postings[at] as number) | IN_NAME;
  }

  function addChunk(first: number, last: number, text: string, name: string | undefined): void {
    chunkStart = used;
    length = 0;
    eachTerm(text, count);
    if (name) {
      eachTerm(name, mark);
      mark(symbolOf(name));
    }
    chunks.push(paths.length, first, last, length);
    fileLength += length;
  }

  return {
    add(path, stamp, text) {
      const cut = chunksOf(path, text);
      fileLength = 0;
      // The path is a chunk too, at line 0.
      if (text) addChunk(0, 0, path, basename(path).split('.')[0]);
      for (const chunk of cut) addChunk(chunk.first, chunk.last, chunk.text, chunk.name);
      sizes.push(cut.length, fileLength);
      paths.push(path);
      stamps.push(stamp);
    },
    isFull: () => used / 2 >= FULL,
    take() {
      const contents = { paths, stamps, sizes, chunks: Int32Array.from(chunks), postings: postings.subarray(0, used) };
      [paths, stamps, sizes, chunks, used] = [[], [], [], [], 0];
      return contents;
    },
  };
}
