// No system tells an ordinary user who wrote a file, but Linux counts the bytes that each process writes. A command
// that wrote fewer than a file's new text holds cannot have saved it.
import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../../host/attempt.ts';
import { isSameInode, statOf } from './capture.ts';
import type { Change } from './content.ts';
import { isBinary } from './merge.ts';
import { blobId } from './store.ts';
import type { Tree } from './tree.ts';

/** `cast` changes whenever a process comes or goes, even one that lived between two readings. */
export type Reading = { at: number; cast: string; written: number };

const FIELD = { parent: 1, faultsOfEndedChildren: 8 };

function statusOf(pid: string): string[] {
  const text = readFileSync(`/proc/${pid}/stat`, 'latin1');
  return text.slice(text.lastIndexOf(')') + 2).split(' ');
}

/** The sandbox's own shell hides its counters. This text stays the same only while such a process sleeps. */
function sleepOf(pid: string): string {
  const status = readFileSync(`/proc/${pid}/status`, 'latin1');
  // The sandbox's first process wakes by itself, and only starts the others.
  if (/^NSpid:.*\t1$/m.test(status)) return '';
  const switches = /^State:\sS.*^Threads:\s1$.*^(voluntary_ctxt_switches.*)/ms.exec(status)?.[1];
  return switches ?? String(Date.now());
}

/** Reads the counters of all that this process has started. Undefined when one of them has just ended. */
export function createMeter(): () => Reading | undefined {
  const self = String(process.pid);
  let parents = new Map<string, string | undefined>();
  const isOurs = (pid?: string): boolean =>
    pid !== undefined && (parents.get(pid) === self || isOurs(parents.get(pid)));

  function read(): Reading {
    const reading = { at: Date.now(), cast: '', written: 0 };
    const pids = new Set(readdirSync('/proc').filter(Number));
    // A process keeps its parent as long as that one lives.
    const parentOf = (pid: string, known = parents.get(pid)): string | undefined =>
      known && pids.has(known) ? known : attempt(() => statusOf(pid)[FIELD.parent]);
    parents = new Map([...pids].map((pid) => [pid, parentOf(pid)]));
    for (const pid of [...pids].filter(isOurs)) {
      const counters = attempt(() => readFileSync(`/proc/${pid}/io`, 'latin1'));
      reading.written += counters ? Number(/^wchar: (\d+)/m.exec(counters)?.[1]) : 0;
      reading.cast += `${pid}:${statusOf(pid)[FIELD.faultsOfEndedChildren]}:${counters ? '' : sleepOf(pid)} `;
    }
    return reading;
  }
  return () => attempt(read);
}

/** Whether a change that was made between two readings is beyond what the processes wrote. */
export function hasAlibi({ root, store }: Tree, { path, before, after }: Change, from: Reading, to: Reading): boolean {
  // A process that came and went may have cloned the file, which counts no bytes.
  if (from.cast !== to.cast || after.kind !== 'file') return false;
  const [bytes, stats] = [store.read(after.blob), statOf(`${root}/${path}`)];
  // A database is changed a page at a time.
  if (!bytes || !stats || isBinary(bytes)) return false;
  const isInPlace = before.kind === 'file' && isSameInode(before.stamp, stats);
  // It was written earlier, and only moved here now.
  if (!isInPlace && stats.birthtimeMs < from.at) return false;
  const oldSize = isInPlace ? (before.borrowedSize ?? store.read(before.blob)?.length) : 0;
  if (oldSize === undefined) return false;
  const keepsOldText = isInPlace && blobId(bytes.subarray(0, oldSize)) === before.blob;
  return to.written - from.written < bytes.length - (keepsOldText ? oldSize : 0);
}
