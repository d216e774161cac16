import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { lockHolder } from '../host/lock.ts';
import type { JournalEvent } from './events.ts';
import { readEvents } from './read.ts';

type Following = {
  path: string;
  /** Where reading goes on, in bytes. */
  offset: number;
  signal: AbortSignal;
  onEvent(event: JournalEvent): void;
};

/** A killed writer changes no file, so its absence has to be looked for. */
const WRITER_CHECK_MS = 250;

/** While records keep coming they are read in batches, so that followers do not all wake at each write. */
const BATCH_MS = 100;

const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;
const rest = (ms: number, signal: AbortSignal): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});

/** Until the journal has a size other than `size`, its writer has gone, or the signal aborts. */
async function untilChanged(path: string, size: number, signal: AbortSignal): Promise<void> {
  const changed = new AbortController();
  const look = (): void => void (sizeOf(path) !== size && changed.abort());
  // chokidar holds back `change` for 50 ms after the last one; `raw` comes at once. If watching fails, the timer remains.
  const watcher = watch(path).on('raw', look).on('ready', look).on('error', look);
  const stop = (): void => changed.abort();
  signal.addEventListener('abort', stop);
  try {
    while (!changed.signal.aborted && sizeOf(path) === size && lockHolder(dirname(path))) {
      await rest(WRITER_CHECK_MS, changed.signal);
    }
  } finally {
    signal.removeEventListener('abort', stop);
    await watcher.close();
  }
}

/** Passes on each new record until the journal has no writer any more, or the signal aborts. */
export async function followJournal({ path, offset, signal, onEvent }: Following): Promise<void> {
  for (let position = offset; !signal.aborted; ) {
    const size = sizeOf(path);
    if (size === undefined) return;
    // In this order, so that the writer's last records are never missed.
    const isWritten = lockHolder(dirname(path)) !== undefined;
    const before = position;
    position = readEvents(path, position, onEvent);
    if (!isWritten || signal.aborted) return;
    await (position > before ? rest(BATCH_MS, signal) : untilChanged(path, size, signal));
  }
}
