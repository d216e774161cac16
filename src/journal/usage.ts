import type { Usage } from './messages.ts';

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0, costUsd: null };

const isEmpty = ({ input, output, costUsd }: Usage): boolean => input + output === 0 && !costUsd;

/** One request at an unknown price makes the total cost unknown. */
export function addUsage(total: Usage, more: Usage): Usage {
  if (isEmpty(more)) return total;
  if (isEmpty(total)) return more;
  return {
    input: total.input + more.input,
    cached: total.cached + more.cached,
    output: total.output + more.output,
    costUsd: total.costUsd === null || more.costUsd === null ? null : Number((total.costUsd + more.costUsd).toFixed(9)),
  };
}
