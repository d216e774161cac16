import { UserError } from '../host/errors.ts';
import type { Settings } from '../host/settings-schema.ts';
import { type Address, isLocal, resolveAddress } from './address.ts';
import { catalogueOf, factsOf, nearestEffort } from './catalogue.ts';
import { complete } from './complete.ts';
import type { Endpoint } from './endpoint.ts';
import type { Model } from './model.ts';
import { presetOf } from './presets.ts';
import { costCeiling, type Price } from './price.ts';

export type ListedModel = { name: string; contextWindow?: number; price?: Price };

const OLLAMA_PORT = /:11434\//;
const PATCH_TRAINED = /(^|\/)(gpt-([5-9]|\d\d)|.*codex)/;
// A local model on a processor can read a long prompt for many minutes without a word.
const IDLE_SECONDS = { local: 3600, hosted: 300 };
const OUTPUT_TOKENS = { unknown: 32_000, most: 64_000 };

export async function resolveModel(settings: Settings): Promise<Model> {
  const { address, model: named } = resolveAddress(settings);
  const model = named ?? presetOf(address.dialect).defaultModel ?? (await firstServedModel(address));
  const facts = await factsOf(address.dialect, model);
  // A model's name may have led away from the provider that these settings describe.
  if ((settings.provider ?? address.provider) === address.provider) {
    facts.contextWindow = settings.contextWindow ?? facts.contextWindow;
    facts.price = settings.price ?? facts.price;
  }
  const isOllama = address.provider === 'openai-compatible' && OLLAMA_PORT.test(address.baseUrl);
  return createModel({
    ...address,
    model,
    protocol: isOllama ? 'ollama' : presetOf(address.provider).protocol,
    facts,
    effort: nearestEffort(facts, settings.effort),
    idleMs: 1000 * (settings.idleTimeout ?? IDLE_SECONDS[isLocal(address) ? 'local' : 'hosted']),
    rejectedFields: new Set(),
    refusedImages: new Set(),
    staleReplays: new WeakSet(),
  });
}

function createModel(endpoint: Endpoint): Model {
  const { facts } = endpoint;
  // Some servers count the cap against the window, so it must leave room for the conversation.
  const maxOutput = (): number =>
    Math.min(facts.maxOutput ?? OUTPUT_TOKENS.unknown, OUTPUT_TOKENS.most, Math.ceil((facts.contextWindow ?? 1e9) / 4));
  const needsCap = facts.maxOutput !== undefined || endpoint.protocol === 'messages';
  return {
    provider: endpoint.provider,
    name: endpoint.model,
    get contextWindow() {
      return facts.contextWindow;
    },
    get maxOutput() {
      return maxOutput();
    },
    editTool: PATCH_TRAINED.test(endpoint.model) ? 'apply_patch' : 'edit',
    costCeiling: (input, output) => costCeiling(facts.price, input, output),
    complete(request, signal, onEvent) {
      const cap = request.maxOutput ?? (needsCap ? maxOutput() : undefined);
      return complete(endpoint, { ...request, maxOutput: cap }, signal, onEvent);
    },
  };
}

/** The models of the provider in `settings`: the catalogue's for a hosted service, else the server's own list. */
export async function listModels(settings: Settings): Promise<ListedModel[]> {
  const { address } = resolveAddress(settings);
  const known = Object.entries(await catalogueOf(address.dialect));
  if (known.length === 0) return servedModels(address);
  return known.map(([name, { contextWindow, price }]) => ({ name, contextWindow, price }));
}

const servedModels = async (address: Address): Promise<ListedModel[]> =>
  (await import('./local-servers.ts')).servedModels(address);

async function firstServedModel(address: Address): Promise<string> {
  const names = (await servedModels(address)).map(({ name }) => name);
  // Picking among a gateway's models could pick its dearest.
  if (names[0] && (names.length === 1 || address.provider !== 'openai-compatible')) return names[0];
  const offer = names.length > 0 ? `It offers ${names.slice(0, 8).join(', ')}` : 'It lists none, so load one first';
  throw new UserError('auth', `Name a model at ${address.baseUrl} with --model or DEVSTATION_MODEL. ${offer}.`);
}
