import { readLogins } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import type { Settings } from '../host/settings-schema.ts';
import { type Address, isLocal, protocolAt, resolveAddress } from './address.ts';
import { effortsIn, factsOf, type ModelFacts, nearestEffort } from './catalogue.ts';
import { complete } from './complete.ts';
import { type Endpoint, longestReply, PATIENCE, type Patience } from './endpoint.ts';
import type { Model } from './model.ts';
import { describedProvider } from './naming.ts';
import { presetOf } from './presets.ts';
import { costCeiling } from './price.ts';

type Tuning = Pick<Settings, 'contextWindow' | 'price' | 'effort' | 'idleTimeout'> & { patience?: Patience };

const PATCH_TRAINED = /(^|\/)(gpt-([5-9]|\d\d)|.*codex)/;
// A local model on a processor can read a long prompt for many minutes without a word.
const IDLE_SECONDS = { local: 3600, hosted: 300 };

export async function resolveModel(settings: Settings, patience?: Patience): Promise<Model> {
  const { address, model: named } = resolveAddress(settings, await readLogins());
  // A model's name may have led away from the provider that these settings describe.
  const isDescribed = (describedProvider(settings) ?? address.provider) === address.provider;
  const foreign = isDescribed ? {} : { contextWindow: undefined, price: undefined };
  return modelAt(address, named, { ...settings, ...foreign, patience });
}

/** The price and window in the settings are the first model's. */
export const resolveFallback = (settings: Settings, patience?: Patience): Promise<Model> =>
  resolveModel({ ...settings, model: settings.fallbackModel, price: undefined, contextWindow: undefined }, patience);

async function describe(address: Address, named: string | undefined): Promise<{ model: string; facts: ModelFacts }> {
  if (address.provider === 'local') return (await import('./local/describe.ts')).describeLocalModel(named);
  const model = named ?? presetOf(address.dialect).defaultModel ?? (await firstServedModel(address));
  return { model, facts: await factsOf(address.dialect, model) };
}

export async function modelAt(address: Address, named: string | undefined, tuning: Tuning): Promise<Model> {
  const { model, facts } = await describe(address, named);
  facts.contextWindow = tuning.contextWindow ?? facts.contextWindow;
  facts.price = tuning.price ?? facts.price;
  const endpoint: Endpoint = {
    ...address,
    model,
    protocol: protocolAt(address),
    facts,
    effort: nearestEffort(effortsIn(facts, address.dialect), tuning.effort),
    idleMs: 1000 * (tuning.idleTimeout ?? IDLE_SECONDS[isLocal(address) ? 'local' : 'hosted']),
    patience: tuning.patience ?? PATIENCE.full,
    rejectedFields: new Set(),
    refusedImages: new Set(),
    staleReplays: new WeakSet(),
  };
  // Other servers refuse what does not fit, so their first request need not wait for an answer.
  const mayDropInput = endpoint.protocol === 'ollama' || address.provider === 'lmstudio';
  const isOwnServer = address.provider === 'openai-compatible' && address.urlSource === 'login' && isLocal(address);
  if (mayDropInput || isOwnServer) await (await import('./local-servers.ts')).learnWindow(endpoint);
  return createModel(endpoint);
}

function createModel(endpoint: Endpoint): Model {
  const { facts } = endpoint;
  return {
    provider: endpoint.provider,
    name: endpoint.model,
    get contextWindow() {
      return facts.contextWindow;
    },
    get maxOutput() {
      return longestReply(facts);
    },
    get effort() {
      return endpoint.effort;
    },
    get efforts() {
      return effortsIn(facts, endpoint.dialect);
    },
    editTool: PATCH_TRAINED.test(endpoint.model) ? 'apply_patch' : 'edit',
    costCeiling: (input, output) => costCeiling(facts.price, input, output),
    complete: (request, signal, onEvent) => complete(endpoint, request, signal, onEvent),
  };
}

async function firstServedModel(address: Address): Promise<string> {
  const names = (await (await import('./listing.ts')).listModels(address)).map(({ name }) => name);
  // Picking among a gateway's models could pick its dearest.
  if (names[0] && (names.length === 1 || address.provider !== 'openai-compatible')) return names[0];
  const offer = names.length > 0 ? `It offers ${names.slice(0, 8).join(', ')}` : 'It lists none, so load one first';
  throw new UserError('auth', `Name a model at ${address.baseUrl} with --model or DEVSTATION_MODEL. ${offer}.`);
}
