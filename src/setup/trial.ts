// Checks that come before anything is stored or switched.

import { nearestName } from '../command/find.ts';
import { someOf } from '../command/sentences.ts';
import { errorCode, UserError } from '../host/errors.ts';
import type { Address } from '../providers/address.ts';
import { PATIENCE } from '../providers/endpoint.ts';
import { Outage } from '../providers/failure.ts';
import { type ListedModel, listModels } from '../providers/listing.ts';
import { modelAt } from '../providers/resolve.ts';

/** Enough for a local server to load its model. */
export const CHECK_IDLE_SECONDS = 90;

const MOST_NAMED = 5;
const TRIAL = {
  system: 'Answer in one word.',
  tools: [],
  messages: [{ role: 'user', text: 'Say OK.' } as const],
  cacheKey: 'login',
  maxOutput: 16,
};

/** A list of models proves little: several services show theirs to any key, or to an account with no credit. */
export async function tryModel(address: Address, name: string, signal: AbortSignal): Promise<void> {
  const model = await modelAt(address, name, { patience: PATIENCE.short, idleTimeout: CHECK_IDLE_SECONDS });
  await model.complete(TRIAL, signal, () => {});
  signal.throwIfAborted();
}

/** Undefined where the server is up but will not list them, as some gateways and restricted keys do. */
export function listIfOffered(address: Address, signal: AbortSignal): Promise<ListedModel[] | undefined> {
  return listModels(address, signal).catch((error) => {
    if (error instanceof Outage || errorCode(error) === 'auth') throw error;
    return undefined;
  });
}

export const isListed = (models: ListedModel[] | undefined, wanted: string): boolean =>
  models?.some(({ name }) => name === wanted || name === `${wanted}:latest`) ?? false;

function adviceOn(name: string, names: string[]): string {
  if (names.length === 0) return 'It lists none, so download or load one first.';
  const holding = names.filter((each) => each.includes(name.toLowerCase())).slice(0, MOST_NAMED);
  const near = holding.join(', ') || nearestName(names, name);
  if (near) return `Did you mean ${near}?`;
  return `It offers ${someOf(names, MOST_NAMED)}.`;
}

export function unknownModel({ baseUrl }: Address, name: string, models: ListedModel[]): UserError {
  const names = models.map((model) => model.name);
  return new UserError('provider', `${new URL(baseUrl).host} has no model "${name}". ${adviceOn(name, names)}`);
}
