import type { CommandContext } from '../command/command.ts';
import { presetOf } from '../providers/presets.ts';
import { modelsOf, situationOf } from './choose-model.ts';
import { describeModel } from './model-list.ts';

/** What `/model` can be followed by: the models of the provider in use, then the other providers that are set up. */
export async function modelNames(context: CommandContext): Promise<{ name: string; summary: string }[]> {
  const situation = await situationOf(context);
  const { current, providers } = situation;
  // A server that lists nothing leaves the other providers to offer.
  const models = current ? await modelsOf(situation, current.provider).catch(() => []) : [];
  return [
    ...models.map((model) => ({ name: model.name, summary: describeModel(model, current?.model) })),
    ...providers.filter((name) => name !== current?.provider).map((name) => ({ name, summary: presetOf(name).label })),
  ];
}
