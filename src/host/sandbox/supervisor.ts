// A bash that lives as process 1 of a sandbox and forks each command, which is several times quicker than a new
// sandbox. Commands cannot speak for it: they never hold its sockets, process 1 ignores their signals, and it runs
// from a file that cannot be read, which makes the kernel refuse to let them trace it or open its memory.

import type { ChildProcess } from 'node:child_process';
import { basename } from 'node:path';
import { type Job, KILLED, type Launch, newMarker, signalScript } from '../shell/job.ts';
import type { Pipes } from '../shell/pipes.ts';
import { deferred, settlesWithin } from '../waiting.ts';

export type Supervisor = {
  readonly alive: boolean;
  /** No process of a command was left in it when the last one ended. */
  readonly isEmpty: boolean;
  start(launch: Launch): Job;
  /** Whether any process of a command still runs in it. */
  isBusy(): Promise<boolean>;
  /** Ends it and every process in it. */
  close(): Promise<void>;
};

export const PIPES_INSIDE = '/run/devstation/pipes';
/** A request is its length on one line, then that much code. Bash would read ~/.bashrc, as its input is a socket. */
export const SUPERVISOR_ARGUMENTS = [
  '--norc',
  '-c',
  'while read -r _l && read -rN "$_l" _r; do eval "$_r"; done',
  'bash',
];

// Ours for the namespaces, and any that devstation's own parent left open.
const CLOSE_INHERITED = 'for _r in /proc/self/fd/*; do _r=${_r##*/}; ((_r > 2)) && exec {_r}<&-; done';
const START_MS = 10_000;
const CLOSE_MS = 2000;
const CHECK_MS = 250;

/** A bash word in plain ASCII on one line, so that lengths agree in any locale. */
export function bashWord(text: string): string {
  const bytes = Buffer.from(text).toString('latin1');
  return `$'${bytes.replace(/[^ -&(-[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}'`;
}

/** Resolves with what the child printed when it fails to start. */
export async function supervise(
  child: ChildProcess,
  cwd: string,
  bash: string,
  pipes: Pipes,
): Promise<Supervisor | string> {
  const marker = newMarker();
  const waiting = new Map<number, (code: number) => void>();
  const ended = deferred<void>();
  let alive = true;
  let isEmpty = true;
  let count = 0;
  let replies = '';
  let complaint = '';

  const send = (code: string): void => void child.stdin?.write(`${code.length}\n${code}`);
  const replyTo = (id: number): Promise<number> =>
    new Promise((resolve) => (alive ? waiting.set(id, resolve) : resolve(KILLED)));
  function onEnd(): void {
    alive = false;
    for (const resolve of waiting.values()) resolve(KILLED);
    ended.resolve();
  }

  child.on('close', onEnd).on('error', (error) => (complaint = error.message));
  child.stdin?.on('error', () => {});
  child.stderr?.on('data', (text) => (complaint = (complaint + text).slice(-1000)));
  child.stdout?.on('data', (text) => {
    const lines = (replies + text).split('\n');
    replies = lines.pop() ?? '';
    for (const line of lines) {
      // The third number is the status of a probe for other processes.
      const [id = -1, code = KILLED, probe = 0] = line.split(' ').map(Number);
      if (waiting.has(id)) isEmpty = probe !== 0;
      waiting.get(id)?.(code);
      waiting.delete(id);
    }
  });

  function start(launch: Launch): Job {
    const id = ++count;
    isEmpty = false;
    const pipe = pipes.open(launch.onData);
    send(jobScript(id, { ...launch, env: { ...launch.env, [marker]: String(id) } }, cwd, basename(pipe.path)));
    // A command can kill the process that waits for it, and then no reply would come.
    const check = setInterval(send, CHECK_MS, `kill -0 \${_g[${id}]} || echo ${id}`).unref();
    const exited = replyTo(id).then((code) => {
      clearInterval(check);
      pipe.drain();
      return code;
    });
    return {
      exited,
      outputClosed: pipe.closed,
      leftSomethingRunning: async () => pipe.drain(),
      signal: (name) => send(`${signalScript(name, `-\${_g[${id}]}`, `${marker}=${id}`)} &`),
    };
  }

  async function isBusy(): Promise<boolean> {
    const id = ++count;
    const reply = replyTo(id);
    send(`kill -0 -1; echo ${id} $? $?`);
    return !(await settlesWithin(reply, CLOSE_MS)) || (await reply) === 0;
  }

  async function close(): Promise<void> {
    const busy = await isBusy();
    alive = false;
    child.stdin?.end();
    // An empty sandbox takes a while to go, but can do nothing more.
    if (busy && !(await settlesWithin(ended.promise, CLOSE_MS))) child.kill('SIGKILL');
  }

  const ready = replyTo(0);
  send(`${CLOSE_INHERITED}; exec 2>/dev/null; BASH=${bashWord(bash)}; set -m; echo 0 0 1`);
  // While the sandbox starts, so that the first command need not wait for it.
  pipes.stock();
  const isInTime = await settlesWithin(ready, START_MS);
  if (!isInTime || (await ready) !== 0) {
    child.kill('SIGKILL');
    return complaint.trim().split('\n').at(-1) || `it gave no answer${isInTime ? '' : ` within ${START_MS / 1000} s`}`;
  }
  return {
    get alive() {
      return alive;
    },
    get isEmpty() {
      return isEmpty;
    },
    start,
    isBusy,
    close,
  };
}

/** The outer subshell leads a new process group and reports the exit code. Only the inner one runs the command. */
function jobScript(id: number, { command, input, env }: Launch, cwd: string, pipe: string): string {
  const variables = Object.entries(env).map(([name, value]) => bashWord(`${name}=${value}`));
  const prepare = `unset _g _l _r; SECONDS=0; export ${variables.join(' ')}; cd ${bashWord(cwd)} || exit`;
  // A subshell saves starting bash again, but its $$ is the supervisor's.
  const run = /\$\{?(\$|PPID)/.test(command)
    ? `exec "$BASH" -c ${bashWord(command)} bash`
    : `eval ${bashWord(command)}`;
  const stdin = input === undefined ? '' : ` < <(printf %s ${bashWord(input)})`;
  const inner = `(${prepare}; ${run}) >${PIPES_INSIDE}/${pipe} 2>&1${stdin}`;
  return `(set +m; trap : HUP INT TERM; ${inner}; _r=$?; kill -0 -1; echo ${id} $_r $?) </dev/null & _g[${id}]=$!`;
}
