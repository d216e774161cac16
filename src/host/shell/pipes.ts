// Node gives a child sockets for its output, and on Linux `> /dev/stderr` cannot open a socket.
// So each job writes to a named pipe, which also reaches into a sandbox that is already running.

import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { join } from 'node:path';
import { errorCode, UserError } from '../errors.ts';
import { deferred } from '../waiting.ts';
import type { Launch } from './job.ts';
import { SYSTEM_PATH } from './programs.ts';
import type { Scratch } from './scratch.ts';

export type Pipe = {
  path: string;
  closed: Promise<void>;
  /** Delivers what has been written so far. Returns whether a writer remains. */
  drain(): boolean;
};

export type Pipes = { folder(): string; stock(): void; open(onData: Launch['onData']): Pipe; close(): void };

const BATCH = 4;
// Most commands end sooner than this, and then one read replaces setting up a stream.
const STREAM_AFTER_MS = 5;
// Enough to empty the largest pipe, yet bounded against a writer that never pauses.
const MOST_READS = 17;
const buffer = Buffer.allocUnsafe(64 * 1024);

export function makePipes(paths: string[]): void {
  const { status } = spawnSync('mkfifo', ['-m', '600', ...paths], { env: { PATH: SYSTEM_PATH }, stdio: 'ignore' });
  if (status === 0) return;
  const fix = 'Set DEVSTATION_HOME to a folder on a local disk.';
  throw new UserError('shell', `Cannot create the named pipe ${paths[0]} for the command's output. ${fix}`);
}

export function createPipes(scratch: Scratch): Pipes {
  const free: string[] = [];
  const inUse = new Set<() => void>();
  let made = 0;
  const folder = (): string => scratch.temporary('pipes');

  function stock(): void {
    if (free.length > 0) return;
    const paths = Array.from({ length: BATCH }, () => join(folder(), String(made++)));
    makePipes(paths);
    free.push(...paths);
  }

  return {
    folder,
    stock,
    open(onData) {
      stock();
      const { pipe, close } = readPipe(free.pop() as string, onData);
      inUse.add(close);
      void pipe.closed.then(() => {
        inUse.delete(close);
        free.push(pipe.path);
      });
      return pipe;
    },
    close() {
      for (const close of inUse) close();
    },
  };
}

/** Delivers what a non-blocking pipe holds now. Returns whether a writer remains. */
export function readWaiting(fd: number, onData: Launch['onData']): boolean {
  try {
    for (let reads = 0; reads < MOST_READS; reads++) {
      const length = readSync(fd, buffer);
      if (length === 0) return false;
      onData(buffer.subarray(0, length));
    }
    return true;
  } catch (error) {
    return errorCode(error) === 'EAGAIN';
  }
}

function readPipe(path: string, onData: Launch['onData']): { pipe: Pipe; close(): void } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  const closed = deferred<void>();
  const deliver = (length: number): void => onData(buffer.subarray(0, length));
  let socket: Socket | undefined;
  let open = true;

  const timer = setTimeout(() => {
    const options = { fd, readable: true, writable: false, onread: { buffer, callback: deliver } };
    socket = new Socket(options as SocketConstructorOpts).on('end', close).on('error', close).resume();
  }, STREAM_AFTER_MS);

  function close(): void {
    if (!open) return;
    open = false;
    clearTimeout(timer);
    if (socket) socket.destroy();
    else closeSync(fd);
    closed.resolve();
  }

  function drain(): boolean {
    if (open && !readWaiting(fd, onData)) close();
    return open;
  }

  return { pipe: { path, closed: closed.promise, drain }, close };
}
