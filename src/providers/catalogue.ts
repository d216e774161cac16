import { EFFORTS, type Effort } from '../host/settings-schema.ts';
import { makerOf, type Provider, presetOf } from './presets.ts';
import type { Price } from './price.ts';

export type ModelFacts = {
  contextWindow?: number;
  maxOutput?: number;
  price?: Price;
  /** The levels on offer, between spaces. Empty for a model that does not reason; undefined when unknown. */
  efforts?: string;
  textOnly?: boolean;
  /** An older Claude, which takes a number of thinking tokens instead of a level. */
  thinkingBudget?: boolean;
};

async function catalogueOf(provider: Provider): Promise<Record<string, ModelFacts>> {
  if (!presetOf(provider).variable) return {};
  const { models } = (await import('./catalogue.json')).default;
  return (models as Record<string, Record<string, ModelFacts>>)[provider] ?? {};
}

export async function factsOf(provider: Provider, model: string): Promise<ModelFacts> {
  // A gateway that serves a model under its maker's exact name is taken to charge the maker's price.
  const models = await catalogueOf(provider === 'openai-compatible' ? (makerOf(model) ?? provider) : provider);
  const efforts = model.includes('gpt-oss') ? 'low medium high' : undefined;
  return { efforts, ...(models[model] ?? models[model.replace(/-\d{4}-?\d\d-?\d\d$/, '')]) };
}

export function effortsIn({ efforts, thinkingBudget }: ModelFacts, provider: Provider): Effort[] | undefined {
  // The catalogue's source offers `minimal` as another name for Claude's `low`.
  const isAlias = (level: Effort): boolean => level === 'minimal' && provider === 'anthropic' && !thinkingBudget;
  return efforts === undefined
    ? efforts
    : EFFORTS.filter((level) => efforts.split(' ').includes(level) && !isAlias(level));
}

/** The wanted level if the model has it, else the next above, else its highest. */
export function nearestEffort(offered: Effort[] | undefined, wanted?: Effort): Effort | undefined {
  if (!wanted || !offered) return wanted;
  return offered.find((level) => EFFORTS.indexOf(level) >= EFFORTS.indexOf(wanted)) ?? offered.at(-1);
}
