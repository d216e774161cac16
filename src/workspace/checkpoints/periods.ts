/** When one of the agent's commands ran. */
export type Period = { from: number; to: number };

// File times come from a coarser clock than ours, which runs up to one tick behind.
const CLOCK_TICK_MS = 16;

export const fallsIn = (periods: Period[], time: number): boolean =>
  periods.some(({ from, to }) => time >= from - CLOCK_TICK_MS && time <= to + 1);

/** While a command runs, the log's time is renewed this often. */
export const HEARTBEAT_MS = 100;
