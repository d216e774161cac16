// The engine's process. There is at most one, and it keeps its model and evaluated prompt between requests.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { childEnvironment } from '../../host/secrets.ts';
import { engineFolder } from './install.ts';
import { SMALLER_MODEL } from './machine.ts';
import type { Failed, Generate, Generated, Load, Loaded, Outcome, Piece, Report } from './messages.ts';
import { damaged } from './store.ts';

export type Engine = {
  contextWindow: number;
  generate(order: Generate, onPiece: (piece: Piece) => void): Promise<Generated>;
};

type Worker = {
  ask(order: Load | Generate, onPiece?: (piece: Piece) => void): Promise<Outcome>;
  interrupt(): void;
  end(): void;
  isAlive(): boolean;
};

/** The process ended in the middle of an order. */
export class Crash extends UserError {}

// The library is an ES module outside the bundle, found from the working folder.
const LAUNCHER = "import('node-llama-cpp').then(...require(process.argv[1]).handlers)";
const IDLE_MS = 30 * 60_000;
const OUT_OF_MEMORY = /(out of|insufficient) memory|bad_alloc|(failed to|cannot) allocate|mem_buffer != NULL/i;

let current: { key: string; worker: Worker; contextWindow: number } | undefined;
let queue: Promise<unknown> = Promise.resolve();
let idleTimer: NodeJS.Timeout | undefined;

function crashOf(ending: string, log: string): Crash {
  // SIGKILL is how a system ends its largest process when memory runs out.
  if (ending === 'SIGKILL' || OUT_OF_MEMORY.test(log)) {
    return new Crash('memory', `The local engine was ended, most likely for lack of memory. ${SMALLER_MODEL}.`);
  }
  const cause = /(GGML_ASSERT|\w*Error:).*/.exec(log)?.[0].trim().slice(0, 200) ?? ending;
  return new Crash(
    'engine',
    `The local engine crashed (${cause}). The conversation is saved: go on, or choose another model.`,
  );
}

function startWorker(): Worker {
  const child = spawn(process.execPath, ['-e', LAUNCHER, join(import.meta.dirname, 'local-engine.cjs')], {
    cwd: engineFolder(),
    env: childEnvironment(),
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    // Out of reach of the terminal's Ctrl-C. It ends itself when this process is gone.
    detached: true,
    windowsHide: true,
  });
  let log = '';
  let crash: Crash | undefined;
  let waiting: { resolve(outcome: Outcome): void; reject(error: Error): void; onPiece?(piece: Piece): void };
  const ended = (ending: string): void => {
    crash = crashOf(ending, log);
    waiting.reject(crash);
  };
  child.stderr?.setEncoding('utf8').on('data', (text) => (log = (log + text).slice(-8000)));
  child.on('error', (error) => ended(error.message));
  child.on('close', (code, signal) => ended(signal ?? `exit code ${code}`));
  child.on('message', (report: Report) => {
    if (report.type === 'text' || report.type === 'thought' || report.type === 'call') waiting.onPiece?.(report);
    else waiting.resolve(report as Outcome);
  });
  // A send fails only when the process is gone, which `close` reports.
  const ignore = (): void => {};
  return {
    ask: (order, onPiece) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject, onPiece };
        if (crash) reject(crash);
        else child.send(order, ignore);
      }),
    interrupt: () => void child.send({ type: 'stop' }, ignore),
    end: () => void child.kill('SIGKILL'),
    isAlive: () => !crash && !child.killed,
  };
}

function errorOf({ kind, cause }: Failed, path: string): UserError {
  if (kind === 'overflow') return new UserError('context-overflow', cause);
  if (kind === 'memory' || OUT_OF_MEMORY.test(cause)) {
    return new UserError('memory', `There is too little free memory for ${path} (${cause}). ${SMALLER_MODEL}.`);
  }
  if (kind === 'damaged') return damaged(path, cause);
  if (kind === 'other')
    return new UserError('provider', `The local engine failed: ${cause}. Go on, or try another model.`);
  return new UserError(
    'engine',
    `The local engine cannot start (${cause}). Delete ${engineFolder()} to have it installed again, or use Ollama.`,
  );
}

async function whileAbortable<Result>(signal: AbortSignal, onAbort: () => void, job: Promise<Result>): Promise<Result> {
  signal.addEventListener('abort', onAbort);
  return job.finally(() => signal.removeEventListener('abort', onAbort));
}

async function load(order: Load, signal: AbortSignal): Promise<{ worker: Worker; contextWindow: number }> {
  const key = JSON.stringify(order);
  if (current?.key === key && current.worker.isAlive()) return current;
  current?.worker.end();
  const worker = startWorker();
  const outcome = (await whileAbortable(signal, worker.end, worker.ask(order))) as Loaded | Failed;
  if (outcome.type === 'failed') {
    worker.end();
    throw errorOf(outcome, order.path);
  }
  current = { key, worker, contextWindow: outcome.contextWindow };
  return current;
}

/** Callers take turns. An abort rejects at once, while the engine may still be finishing a batch of tokens. */
export function withEngine<Result>(
  order: Load,
  signal: AbortSignal,
  use: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const turn = queue.then(async () => {
    signal.throwIfAborted();
    clearTimeout(idleTimer);
    const { worker, contextWindow } = await load(order, signal);
    async function generate(request: Generate, onPiece: (piece: Piece) => void): Promise<Generated> {
      const asked = worker.ask(request, (piece) => signal.aborted || onPiece(piece));
      const outcome = (await whileAbortable(signal, worker.interrupt, asked)) as Generated | Failed;
      signal.throwIfAborted();
      if (outcome.type === 'failed') throw errorOf(outcome, order.path);
      return outcome;
    }
    return use({ contextWindow, generate }).finally(() => (idleTimer = setTimeout(worker.end, IDLE_MS).unref()));
  });
  queue = turn.catch(() => {});
  return new Promise((resolve, reject) => {
    whileAbortable(signal, () => reject(signal.reason), turn).then(resolve, reject);
  });
}
