import type { ListedModel } from '../providers/listing.ts';
import { formatTokens } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import type { Questions } from '../terminal/questions.ts';
import { table } from '../terminal/table.ts';

const dollars = (rate: number): string => `$${rate.toFixed(rate > 0 && rate < 0.095 ? 3 : 2)}`;

function factsOf({ contextWindow, price }: ListedModel): string[] {
  const rates = price ? [dollars(price.input), dollars(price.output)] : ['', ''];
  return [contextWindow ? formatTokens(contextWindow) : '', ...rates];
}

export function modelTable(models: (ListedModel & { provider: string })[]): string {
  const rows = models.map((model) => [model.provider, inertLine(model.name), ...factsOf(model)]);
  return table(rows, { head: ['Provider', 'Model', 'Window', 'In /M', 'Out /M'], right: [2, 3, 4] });
}

export function describeModel(model: ListedModel, current: string | undefined): string {
  const [window, input, output] = factsOf(model);
  const facts = [window && `${window} window`, input && `${input} in, ${output} out`];
  return [...facts, model.name === current && 'in use'].filter(Boolean).join(' · ');
}

/** The model in use comes first, where Enter keeps it. */
export function pickModel(
  questions: Questions,
  models: ListedModel[],
  { current, signal }: { current?: string; signal: AbortSignal },
): Promise<string | undefined> {
  const ordered = models.toSorted((a, b) => Number(b.name === current) - Number(a.name === current));
  const choices = ordered.map((model) => ({
    value: model.name,
    label: model.name,
    hint: describeModel(model, current),
  }));
  const unit = models.some(({ price }) => price) ? ' (prices per million tokens)' : '';
  return questions.pick(`Which model?${unit}`, choices, { signal });
}
