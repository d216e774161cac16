// Finds the model that the user means: by asking, or by checking a name that they typed.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { CommandContext } from '../command/command.ts';
import { type Login, readLogins } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import type { Settings } from '../host/settings-schema.ts';
import { type Address, resolveAddress } from '../providers/address.ts';
import { UnknownModel } from '../providers/failure.ts';
import { type ListedModel, listModels } from '../providers/listing.ts';
import {
  chooseProvider,
  describedProvider,
  EMBEDDED,
  fullName,
  type Named,
  providersSetUp,
  providersWithKeys,
  splitFullName,
} from '../providers/naming.ts';
import { makerOf, type Provider, presetOf } from '../providers/presets.ts';
import type { Choice, Questions } from '../terminal/questions.ts';
import { takesKey } from './connect.ts';
import { pickModel } from './model-list.ts';
import { isListed, listIfOffered, tryModel, unknownModel } from './trial.ts';

export type Situation = {
  settings: Settings;
  logins: Login[];
  /** The provider in use comes first. */
  providers: Provider[];
  current?: Named;
  signal: AbortSignal;
};

export async function situationOf(context: CommandContext): Promise<Situation> {
  const [settings, logins] = [await context.settings(), await readLogins()];
  const setUp = providersSetUp(settings, logins);
  const inSession = context.session?.agent.conversation.model;
  const hasDefault = describedProvider(settings) ?? splitFullName(settings.model) ?? providersWithKeys(logins)[0];
  const current = inSession
    ? splitFullName(fullName(inSession))
    : hasDefault
      ? chooseProvider(settings, logins)
      : undefined;
  const providers = setUp.toSorted((a, b) => Number(b === current?.provider) - Number(a === current?.provider));
  return { settings, logins, providers, current, signal: context.signal };
}

const addressOf = ({ settings, logins }: Situation, provider: Provider): Address =>
  resolveAddress({ ...settings, model: fullName({ provider }) }, logins).address;

export async function modelsOf(situation: Situation, provider: Provider): Promise<ListedModel[]> {
  if (provider !== 'local') return listModels(addressOf(situation, provider), situation.signal);
  const { downloadedModels } = await import('../providers/local/store.ts');
  const files = situation.logins.flatMap((login) =>
    login.provider === provider ? login.baseUrl.slice(EMBEDDED.length) : [],
  );
  const names = new Set([...downloadedModels(), ...files.filter((path) => isAbsolute(path) && existsSync(path))]);
  return [...names].map((name) => ({ name, price: { input: 0, output: 0 } }));
}

/** `new` stands for a provider that is not set up yet. `agents` head the list. Undefined when the user backs out. */
export async function askWhichModel<Agent extends { agent: string } = never>(
  situation: Situation,
  questions: Questions,
  given?: Provider,
  agents: Choice<Agent>[] = [],
): Promise<Named | Agent | 'new' | undefined> {
  const { providers, current, signal } = situation;
  if (!given && providers.length + agents.length === 0) return 'new';
  const choices = [
    ...agents,
    ...providers.map((value) => ({
      value,
      label: presetOf(value).label,
      hint: value === current?.provider ? 'in use' : '',
    })),
    { value: 'new' as const, label: 'Another…', hint: 'a key, a local server or the embedded model' },
  ];
  const provider = given ?? (await questions.pick<Provider | Agent | 'new'>('Which provider?', choices, { signal }));
  if (typeof provider !== 'string' || provider === 'new') return provider;
  const models = await modelsOf(situation, provider);
  if (models.length === 0) throw new UserError('provider', `${provider} has no model yet. Download or load one first.`);
  const inUse = provider === current?.provider ? (current.model ?? presetOf(provider).defaultModel) : undefined;
  const model = await pickModel(questions, models, { current: inUse, signal });
  return model ? { provider, model } : undefined;
}

/** A bare name is looked for at the provider in use first. Throws when the provider has no such model. */
export async function locateModel(situation: Situation, typed: string): Promise<Named & { unchecked?: true }> {
  const { settings, logins, current, signal } = situation;
  const isMoved = current && current.provider !== describedProvider(settings);
  const here = isMoved ? { provider: current.provider, baseUrl: undefined } : {};
  const { provider, model = typed } = chooseProvider({ ...settings, ...here, model: typed }, logins);
  // Its file is examined when the model is resolved.
  if (provider === 'local') return { provider, model };
  const address = addressOf(situation, provider);
  const models = await listIfOffered(address, signal);
  if (!models) return { provider, model, unchecked: true };
  if (isListed(models, model)) return { provider, model };
  const maker = situation.providers.find((each) => each === makerOf(typed) && each !== provider);
  if (maker && !splitFullName(typed)) return locateModel(situation, fullName({ provider: maker, model }));
  if (!takesKey(provider)) throw unknownModel(address, model, models);
  // Aliases and previews are often missing from the list, so the server has the last word.
  await tryModel(address, model, signal).catch((error) => {
    throw error instanceof UnknownModel ? unknownModel(address, model, models) : error;
  });
  return { provider, model };
}
