// A segment is one file of the index: written once, renamed into place, never changed. Its parts, in order:
//   prefix     the checksum of the next three parts, and the sizes of the chunks and the listing
//   directory  for each bucket, where its postings end and their checksum
//   chunks     file, first line, last line, number of terms
//   listing    JSON: the paths, their stamps and their sizes
//   postings   term, then chunk and count in one number; grouped in buckets by term, so a query reads few of them
import { closeSync, fstatSync, openSync, readSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';

/** Raise it when the layout, the terms or the chunks change: older segments then fail their checksum. */
const FORMAT = 1;
const BUCKETS = 1024;
const PREFIX_BYTES = 12;
const DIRECTORY_BYTES = BUCKETS * 8;

export const CHUNK_FIELDS = 4;
/** The low bits of a posting: how often the term occurs, and whether it is in the name that the chunk defines. */
export const COUNT_BITS = 8;
export const IN_NAME = 128;

/** `sizes` holds two numbers for each file: how many chunks it has, and how many terms. */
type Listing = { paths: string[]; stamps: number[]; sizes: number[] };
export type Contents = Listing & { chunks: Int32Array; postings: Int32Array };

export type Segment = Omit<Contents, 'postings'> & {
  path: string;
  bytes: number;
  /** Pairs of term and posting, among them all those of `term`, in the order of the chunks. */
  bucketOf(term: number): Int32Array;
  close(): void;
};

export class DamagedSegment extends Error {}

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** The checksum starts from the file's own inode, so a segment that was copied or cloned here is never believed. */
const sealOf = (file: number, head: Buffer): number => crc32(head, crc32(`${FORMAT} ${fstatSync(file).ino}`));

export function writeSegment(folder: string, { chunks, postings, ...files }: Contents): Segment {
  const { directory, grouped } = groupByBucket(postings);
  const listing = Buffer.from(JSON.stringify(files));
  const head = Buffer.concat([bytesOf(directory), bytesOf(chunks), listing]);
  const path = join(folder, Math.random().toString(36).slice(2));
  const file = openSync(`${path}.tmp`, 'wx+', 0o600);
  try {
    const prefix = Uint32Array.of(sealOf(file, head), chunks.byteLength, listing.length);
    for (const part of [prefix, head, grouped]) writeFileSync(file, bytesOf(part));
    renameSync(`${path}.tmp`, `${path}.segment`);
    return load(file, `${path}.segment`);
  } catch (error) {
    closeSync(file);
    throw error;
  }
}

function groupByBucket(postings: Int32Array): { directory: Uint32Array; grouped: Int32Array } {
  const next = new Int32Array(BUCKETS + 1);
  for (let at = 0; at < postings.length; at += 2) (next[((postings[at] as number) % BUCKETS) + 1] as number) += 2;
  for (let bucket = 1; bucket <= BUCKETS; bucket++) (next[bucket] as number) += next[bucket - 1] as number;
  const grouped = new Int32Array(postings.length);
  for (let at = 0; at < postings.length; at += 2) {
    const term = postings[at] as number;
    const to = next[term % BUCKETS] as number;
    next[term % BUCKETS] = to + 2;
    grouped[to] = term;
    grouped[to + 1] = postings[at + 1] as number;
  }
  const directory = new Uint32Array(BUCKETS * 2);
  for (let bucket = 0; bucket < BUCKETS; bucket++) {
    const part = bytesOf(grouped.subarray(next[bucket - 1] ?? 0, next[bucket]));
    directory.set([(next[bucket] as number) * 4, crc32(part)], bucket * 2);
  }
  return { directory, grouped };
}

/** The file stays open, so another process may remove it meanwhile. Undefined when it is gone or not sound. */
export function openSegment(path: string): Segment | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    return load(file, path);
  } catch {
    if (file !== undefined) closeSync(file);
    return undefined;
  }
}

function load(file: number, path: string): Segment {
  const bytes = fstatSync(file).size;
  const read = (at: number, length: number): ArrayBuffer => {
    if (length < 0 || at + length > bytes) throw new DamagedSegment(path);
    const room = new Uint8Array(length);
    readSync(file, room, 0, length, at);
    return room.buffer;
  };
  const [seal, chunkBytes = 0, listingBytes = 0] = new Uint32Array(read(0, PREFIX_BYTES));
  const head = read(PREFIX_BYTES, DIRECTORY_BYTES + chunkBytes + listingBytes);
  const directory = new Uint32Array(head, 0, BUCKETS * 2);
  const postingsAt = PREFIX_BYTES + head.byteLength;
  const isSound = seal === sealOf(file, Buffer.from(head)) && postingsAt + (directory.at(-2) ?? 0) === bytes;
  if (!isSound) throw new DamagedSegment(path);
  const listing: Listing = JSON.parse(Buffer.from(head, DIRECTORY_BYTES + chunkBytes).toString());

  return {
    ...listing,
    path,
    bytes,
    chunks: new Int32Array(head, DIRECTORY_BYTES, chunkBytes / 4),
    bucketOf(term) {
      const entry = (term % BUCKETS) * 2;
      const start = directory[entry - 2] ?? 0;
      const bucket = new Int32Array(read(postingsAt + start, (directory[entry] as number) - start));
      if (crc32(bytesOf(bucket)) !== directory[entry + 1]) throw new DamagedSegment(path);
      return bucket;
    },
    close: () => closeSync(file),
  };
}
