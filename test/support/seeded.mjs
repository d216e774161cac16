// `npm test` runs the short form of each seeded test, and `npm run faults` the full one. SEED picks another run.
const IS_FULL = import.meta.env.MODE === 'full';

export const SEED = Number(process.env.SEED ?? 1);
export const rounds = (short, full) => (IS_FULL ? full : short);
export const PATIENT = { timeout: rounds(120_000, 3_600_000) };

/** Whole numbers below a limit, the same for the same seed. */
export function randomSource(stream = 0) {
  let state = SEED * 7919 + stream * 104_729 + 1;
  return (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor((state / 2_147_483_647) * limit);
  };
}
