import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { watch } from 'chokidar';
import { lockHolder } from '../host/lock.ts';
import type { JournalEvent } from './events.ts';
import { readEvents } from './read.ts';

export type Following = {
  path: string;
  /** Where reading goes on, in bytes. */
  offset: number;
  signal: AbortSignal;
  onEvent(event: JournalEvent): void;
};

/** A killed writer changes no file, so its absence has to be looked for. */
const WRITER_CHECK_MS = 250;

/** Passes on each new record until the journal has no writer any more, or the signal aborts. */
export async function followJournal({ path, offset, signal, onEvent }: Following): Promise<void> {
  let wake = (): void => {};
  const rouse = (): void => wake();
  // chokidar holds back `change` for 50 ms after the last one; `raw` comes at once. If watching fails, the timer remains.
  const watcher = watch(path).on('raw', rouse).on('change', rouse).on('ready', rouse).on('error', rouse);
  const timer = setInterval(rouse, WRITER_CHECK_MS);
  signal.addEventListener('abort', rouse);
  try {
    for (let position = offset; !signal.aborted && existsSync(path); ) {
      // In this order, so that the writer's last records are never missed.
      const isWritten = lockHolder(dirname(path)) !== undefined;
      position = readEvents(path, position, onEvent);
      if (!isWritten || signal.aborted) return;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    clearInterval(timer);
    signal.removeEventListener('abort', rouse);
    await watcher.close();
  }
}
