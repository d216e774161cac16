import { deferred, LONGEST_TIMER_MS, settlesWithin } from '../../host/waiting.ts';
import type { Server } from './server.ts';

/** Starts the servers, and waits until each is ready or has failed, the time is up, or the user stops it. */
export async function awaitServers(servers: Server[], signal: AbortSignal, ms = LONGEST_TIMER_MS): Promise<void> {
  signal.throwIfAborted();
  const over = deferred<void>();
  const end = (): void => over.resolve();
  signal.addEventListener('abort', end);
  void Promise.all(servers.map((server) => server.start())).then(end);
  await settlesWithin(over.promise, ms);
  signal.removeEventListener('abort', end);
  signal.throwIfAborted();
}
