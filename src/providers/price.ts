/** Dollars per million tokens. A missing cache rate means the input rate. */
type Rates = { input: number; output: number; cacheRead?: number; cacheWrite?: number };

/** A tier's rates apply to the whole of a request whose input is above that many tokens. */
export type Price = Rates & { tiers?: (Rates & { above: number })[] };

/** `input` includes the tokens read from and written to the cache. `billed` is the provider's own figure in dollars. */
export type Tokens = { input: number; cached: number; written: number; output: number; billed?: number };

export function costOf(price: Price | undefined, { input, cached, written, output, billed }: Tokens): number | null {
  if (billed !== undefined) return billed;
  if (!price) return null;
  const rates = price.tiers?.findLast((tier) => input > tier.above) ?? price;
  const { cacheRead = rates.input, cacheWrite = rates.input } = rates;
  const fresh = Math.max(0, input - cached - written);
  return (fresh * rates.input + cached * cacheRead + written * cacheWrite + output * rates.output) / 1e6;
}

export function costCeiling(price: Price | undefined, input: number, output: number): number | null {
  const writingCostsMore = price && (price.cacheWrite ?? 0) > price.input;
  return costOf(price, { input, cached: 0, written: writingCostsMore ? input : 0, output });
}
