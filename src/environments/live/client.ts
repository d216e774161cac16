import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { connect, Socket } from 'node:net';
import { UserError } from '../../host/errors.ts';
import { createMasker } from '../../host/shell/capture.ts';
import { readWaiting } from '../../host/shell/pipes.ts';
import { maskFromNowOn } from '../open.ts';
import { onLines, type Reply, sendLine, socketAddress } from './registry.ts';

type Ending = Extract<Reply, { type: 'exited' }>;

// For reading and writing, since that never waits for the other end.
const openPipe = (path: string): number =>
  openSync(path, constants.O_RDWR | constants.O_NONBLOCK | constants.O_NOFOLLOW);

async function reach(name: string): Promise<Socket> {
  const socket = connect(socketAddress(name));
  await once(socket, 'connect').catch(() => {
    throw new UserError(
      'no-sandbox',
      `Sandbox ${name} does not answer. Start it again with \`devstation sandbox start\`.`,
    );
  });
  return socket;
}

/** A screen gets secrets masked; a pipe or file gets the exact bytes. Returns the way to pass on the last of them. */
function relay(path: string, to: NodeJS.WriteStream): () => void {
  const fd = openPipe(path);
  const from = new Socket({ fd, readable: true, writable: false });
  const masker = to.isTTY ? createMasker() : undefined;
  const write = (bytes: Buffer): boolean => to.write(masker ? masker.add(bytes) : bytes);
  from.on('data', (bytes) => write(bytes) || from.pause());
  to.on('drain', () => from.resume());
  return () => {
    // The end of the pipe may never come, since a server that the command started can hold it.
    while (from.read() !== null);
    readWaiting(fd, (bytes) => write(Buffer.from(bytes)));
    from.destroy();
    if (masker) to.write(masker.end());
  };
}

/** Runs the command with this process's stdin, stdout and stderr. */
export async function execIn(name: string, command: string, cwd: string, signal: AbortSignal): Promise<Ending> {
  const socket = await reach(name);
  let input: Socket | undefined;
  let finishers: (() => void)[] = [];
  sendLine(socket, { type: 'exec', command, cwd });
  signal.addEventListener('abort', () => sendLine(socket, { type: 'interrupt' }));
  return new Promise<Ending>((resolve, reject) => {
    socket.on('close', () => reject(new UserError('no-sandbox', `Sandbox ${name} ended while the command ran.`)));
    onLines<Reply>(socket, (reply) => {
      if (reply.type === 'exited') resolve(reply);
      else if (reply.type === 'failed') reject(new UserError(reply.code, reply.message));
      else if (reply.type === 'pipes') {
        maskFromNowOn(reply.masked);
        finishers = [relay(reply.pipes.stdout, process.stdout), relay(reply.pipes.stderr, process.stderr)];
        input = new Socket({ fd: openPipe(reply.pipes.stdin), readable: false, writable: true }).on('error', () => {});
      } else if (input) {
        process.stdin.pipe(input);
        input = undefined;
      }
    });
  }).finally(() => {
    for (const finish of finishers) finish();
    socket.destroy();
  });
}

/** Returns when its process has ended, and with it all that could still write to the home folder. */
export async function stopSandbox(name: string): Promise<void> {
  const socket = await reach(name);
  sendLine(socket, { type: 'stop' });
  await new Promise((resolve) =>
    socket
      .on('error', () => {})
      .on('close', resolve)
      .resume(),
  );
}
