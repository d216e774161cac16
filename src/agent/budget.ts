import { UserError } from '../host/errors.ts';
import type { Reply } from '../journal/events.ts';
import type { Model, ModelRequest, StreamEvent } from '../providers/model.ts';
import { TurnEnd } from './runtime.ts';

/** A reply with less room than this is not worth paying for. */
const SMALLEST_REPLY = 1024;

type Spending = { model: Model; request: ModelRequest; size: { total: number; guessed: number } };

/** Every request goes through the budget, those of helpers and summaries too. */
export type Budget = {
  /** Throws when a limit is set and this model's price is unknown. */
  admit(model: Model): void;
  complete(spending: Spending, signal: AbortSignal, onEvent: (event: StreamEvent) => void): Promise<Reply>;
};

const longestReply = ({ model, request }: Spending): number => request.maxOutput ?? model.maxOutput;

/** The guessed part counts double, because dense text such as hashes has twice the tokens of the estimate. */
const ceilingOf = ({ model, size }: Spending, output: number): number =>
  model.costCeiling(size.total + size.guessed, output) ?? 0;

export function createBudget(limitUsd: number | undefined, spentUsd: number): Budget {
  /** Spent, or set aside for requests under way. */
  let committed = spentUsd;
  const underWay = new Set<Promise<unknown>>();

  function admit(model: Model): void {
    if (limitUsd === undefined || model.costCeiling(0, 0) !== null) return;
    throw new UserError(
      'budget',
      `The price of ${model.name} is unknown, so a budget cannot be kept. Use --max-steps, or give the price in ` +
        `dollars per million tokens: devstation config set price '{"input":2,"output":10}'`,
    );
  }

  /** The longest reply that the rest of the budget pays for, and the most that the request then costs. */
  function afford(spending: Spending, limit: number): { maxOutput: number; ceiling: number } {
    const cost = (output: number): number => ceilingOf(spending, output);
    const wanted = longestReply(spending);
    const left = limit - committed;
    if (cost(wanted) <= left) return { maxOutput: wanted, ceiling: cost(wanted) };
    const maxOutput = Math.floor((wanted * (left - cost(0))) / (cost(wanted) - cost(0)));
    if (maxOutput >= Math.min(SMALLEST_REPLY, wanted)) return { maxOutput, ceiling: cost(maxOutput) };
    throw new TurnEnd(
      'limit',
      `Stopped: the next request could pass the budget of $${limit}. Resume with a higher --budget.`,
    );
  }

  return {
    admit,
    async complete(spending, signal, onEvent) {
      const { model, request } = spending;
      if (limitUsd === undefined) return model.complete(request, signal, onEvent);
      admit(model);
      // Other requests mostly give back nearly all that was set aside for them.
      const most = ceilingOf(spending, longestReply(spending));
      while (underWay.size > 0 && most > limitUsd - committed) await Promise.race(underWay).catch(() => {});
      const { maxOutput, ceiling } = afford(spending, limitUsd);
      committed += ceiling;
      const sent = model.complete({ ...request, maxOutput }, signal, onEvent);
      underWay.add(sent);
      try {
        const reply = await sent;
        committed += reply.usage.costUsd ?? ceiling;
        return reply;
      } finally {
        committed -= ceiling;
        underWay.delete(sent);
      }
    },
  };
}
