import { setTimeout as sleep } from 'node:timers/promises';

const SHORTEST_REST_MS = 100;
/** Keeps the looking under 3% of one core, however many conversations there are. */
const REST_PER_MS_OF_WORK = 35;

/** Looks again and again until the signal aborts. File watchers would run out: it takes one for each conversation. */
export async function inRounds(signal: AbortSignal, look: () => void): Promise<void> {
  for (let cost = 0; !signal.aborted; ) {
    const start = performance.now();
    look();
    // The cheaper of the last two, so that one burst of events does not hold up the next.
    const spent = performance.now() - start;
    const rest = Math.max(SHORTEST_REST_MS, Math.min(cost, spent) * REST_PER_MS_OF_WORK);
    cost = spent;
    await sleep(rest, undefined, { signal }).catch(() => {});
  }
}
