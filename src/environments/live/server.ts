// The process behind `sandbox start`. It holds the agent's shell, and joins each command to its caller by named pipes,
// so bytes pass untouched and a slow reader slows the command down.

import { once } from 'node:events';
import { constants, openSync, rmSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { describeError } from '../../host/errors.ts';
import { writeJsonFile } from '../../host/json-file.ts';
import { isInside } from '../../host/paths.ts';
import { bashWord } from '../../host/sandbox/supervisor.ts';
import { makePipes } from '../../host/shell/pipes.ts';
import type { RunOptions, Shell } from '../../host/shell.ts';
import { deferred } from '../../host/waiting.ts';
import { factsPath, type LiveSandbox, onLines, type Pipes, type Request, sendLine, socketAddress } from './registry.ts';

export type Host = {
  facts: LiveSandbox;
  shell: Shell;
  masked: string[];
  /** What the sandbox opens for this command, once it is approved. */
  needsOf(command: string, cwd: string): Promise<RunOptions['needs']>;
  signal: AbortSignal;
  onReady(): void;
};

type Exec = Extract<Request, { type: 'exec' }>;

const OUTPUT_LIMIT = 2000;

const pipesIn = (folder: string, id: number): Pipes => ({
  stdin: `${folder}/${id}.in`,
  stdout: `${folder}/${id}.out`,
  stderr: `${folder}/${id}.err`,
});

/** The empty line tells us that the pipes are open. `cat` makes stdin a pipe that /dev/stdin can open again. */
function joined(command: string, cwd: string, { stdin, stdout, stderr }: Pipes): string {
  const open = `exec 3>&1 <${bashWord(stdin)} >${bashWord(stdout)} 2>${bashWord(stderr)} || exit; echo >&3; exec 3>&-`;
  return `${open}; cd ${bashWord(cwd)} && exec "$BASH" -c ${bashWord(command)} bash < <(command -p cat 2>/dev/null)`;
}

/** A server that the command left running must be able to go on writing when the caller has gone. */
function discardAfterClose(socket: Socket, pipes: Pipes): void {
  const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
  const readers = [pipes.stdout, pipes.stderr].map((path) => openSync(path, flags));
  socket.on('close', () => {
    for (const path of Object.values(pipes)) rmSync(path, { force: true });
    for (const fd of readers) new Socket({ fd, readable: true, writable: false }).on('error', () => {}).resume();
  });
}

async function execute(host: Host, id: number, request: Exec, socket: Socket, signal: AbortSignal): Promise<void> {
  const { shell, facts, masked } = host;
  const { outside, inside } = shell.pipeFolder();
  const pipes = pipesIn(outside, id);
  makePipes(Object.values(pipes));
  discardAfterClose(socket, pipes);
  sendLine(socket, { type: 'pipes', pipes, masked });
  const cwd = isInside(facts.root, request.cwd) ? request.cwd : facts.root;
  const { exitCode, notes } = await shell.run(joined(request.command, cwd, pipesIn(inside, id)), {
    mode: facts.mode,
    needs: (await host.needsOf(request.command, cwd)).filter((need) => need !== 'outside'),
    signal,
    outputLimit: OUTPUT_LIMIT,
    onOutput: () => sendLine(socket, { type: 'started' }),
  });
  sendLine(socket, { type: 'exited', exitCode, notes });
}

/** Resolves when it is stopped, or has run no command for its timeout. */
export async function serve(host: Host): Promise<void> {
  const { name, timeoutSeconds } = host.facts;
  const ended = deferred<void>();
  const running = new Map<AbortController, Promise<unknown>>();
  const idle = setTimeout(() => running.size === 0 && ended.resolve(), timeoutSeconds * 1000);
  let count = 0;

  function accept(socket: Socket): void {
    const stop = new AbortController();
    socket.on('close', () => stop.abort());
    onLines<Request>(socket, (request) => {
      if (request.type === 'stop') return ended.resolve();
      if (request.type === 'interrupt') return stop.abort();
      const done = execute(host, ++count, request, socket, stop.signal)
        .catch((error) => sendLine(socket, { type: 'failed', ...describeError(error) }))
        .finally(() => {
          running.delete(stop);
          idle.refresh();
        });
      running.set(stop, done);
    });
  }

  const address = socketAddress(name);
  rmSync(address, { force: true });
  const server = createServer(accept).listen(address);
  await once(server, 'listening');
  writeJsonFile(factsPath(name), host.facts);
  host.signal.addEventListener('abort', () => ended.resolve());
  host.onReady();
  if (!host.signal.aborted) await ended.promise;
  rmSync(factsPath(name), { force: true });
  server.close();
  for (const stop of running.keys()) stop.abort();
  await Promise.all(running.values());
}
