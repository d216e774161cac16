import { availableParallelism } from 'node:os';
import type { Load } from '../messages.ts';
import { Failure } from './failure.ts';
import type { Chat, Library } from './library.ts';

/** Longer windows take gigabytes more, and small models lose their way in them. */
const USUAL_WINDOW = 32_768;
const SMALLEST_WINDOW = 4096;

export async function load(library: Library, { path, contextWindow = USUAL_WINDOW }: Load): Promise<Chat> {
  // The library's own errors say only that something failed. llama.cpp logs why.
  let logged: string | undefined;
  const logger = (_level: string, line: string): void => {
    logged ??= line.trim().replace(/^(\w+: )+(error loading model: )?/, '') || undefined;
  };
  const failAs = (kind: Failure['kind']) => (error: Error) => {
    // A garbled header makes the library read lengths that cannot be.
    const message = error instanceof RangeError ? 'its header is garbled' : error.message;
    if (error instanceof library.InsufficientMemoryError) throw new Failure('memory', message);
    throw new Failure(kind, logged ?? message);
  };

  const offline = { build: 'never', skipDownload: true, progressLogs: false };
  const llama = await library.getLlama({ ...offline, logLevel: 'error', logger }).catch(failAs('engine'));
  logged = undefined;
  const model = await llama.loadModel({ modelPath: path }).catch(failAs('damaged'));
  const max = Math.min(contextWindow, model.trainContextSize);
  const context = await model
    .createContext({
      contextSize: { min: Math.min(SMALLEST_WINDOW, max), max },
      // The library takes at least four, and threads that wait for a core stall all the others.
      threads: Math.min(llama.cpuMathCores, availableParallelism()),
    })
    .catch(failAs('memory'));
  return new library.LlamaChat({ contextSequence: context.getSequence() });
}
