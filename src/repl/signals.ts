import { constants } from 'node:os';
import { isInterruptForBorrower } from '../terminal/keyboard.ts';
import type { Driver } from './driver.ts';

const ENDINGS = ['SIGTERM', 'SIGHUP'] as const;

/** Runs the session until the user leaves or a signal ends it. Either way the conversation is closed properly. */
export async function runUntilLeft(driver: Driver, over: AbortController): Promise<void> {
  // A terminal that has hung up fails every read and write, and that must not cut the closing short.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', driver.leave);
  function interrupt(): void {
    if (isInterruptForBorrower()) return;
    if (driver.state().working) driver.interrupt();
    else driver.leave();
  }
  process.on('SIGINT', interrupt);
  for (const signal of ENDINGS) {
    process.once(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      driver.leave();
    });
  }
  try {
    await Promise.race([driver.start(), driver.left]);
    await driver.left;
  } finally {
    // Should closing hang, Ctrl-C is the program's again and ends it.
    process.off('SIGINT', interrupt);
    over.abort();
    await driver.close();
  }
}
