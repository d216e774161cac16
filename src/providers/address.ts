// Which server the settings mean, and which key may go to it.
import type { Login } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import { registerSecret } from '../host/secrets.ts';
import type { Settings } from '../host/settings-schema.ts';
import { ANTHROPIC_TOKEN, exportedUrl, GENERIC_KEY, keyVariableOf, urlVariableOf, variable } from './exported.ts';
import { chooseProvider, describedProvider, EMBEDDED } from './naming.ts';
import { type Protocol, type Provider, presetOf, serviceAt } from './presets.ts';

export type Address = {
  provider: Provider;
  /** Whose quirks and prices apply: an OpenAI protocol aimed at a known service takes that service's. */
  dialect: Provider;
  /** No trailing slash. Includes the version, also for Anthropic. */
  baseUrl: string;
  /** Where the address came from, unless from the settings or the preset: a variable, or `login`. */
  urlSource?: string;
  key?: string;
  /** Where the key came from, or where one should go. Undefined for a key given to `login`. */
  keyVariable?: string;
};

type Place = Pick<Address, 'baseUrl' | 'urlSource'>;

export function resolveAddress(settings: Settings, logins: Login[]): { address: Address; model?: string } {
  const { provider, model } = chooseProvider(settings, logins);
  if (provider === 'local') return { address: addressAt(provider, { baseUrl: EMBEDDED }), model };
  const place = placeOf(provider, settings, logins);
  const address = addressAt(provider, { ...place, ...keyFor(provider, place.baseUrl, settings, logins) });
  const service = serviceAt(place.baseUrl);
  if (service && !address.key) {
    const other = urlVariableOf(service);
    const fix = other ? `unset ${other}, which its exported key belongs to` : `export ${presetOf(service).variable}`;
    throw new UserError('auth', `There is no key for ${service}. Run \`devstation login ${service}\`, or ${fix}.`);
  }
  return { address, model };
}

export function addressAt(provider: Provider, given: Omit<Address, 'provider' | 'dialect'>): Address {
  const { key, keyVariable = 'The key' } = given;
  if (key && /[^ -~]/.test(key)) {
    throw new UserError('auth', `${keyVariable} holds a character that no key has. Copy the key again.`);
  }
  if (key) registerSecret(key);
  const service = provider === 'openai-compatible' || provider === 'openai' ? serviceAt(given.baseUrl) : undefined;
  return { ...given, provider, dialect: service ?? provider };
}

export function placeOf(provider: Provider, settings: Settings, logins: Login[]): Place {
  const at = (url: string, urlSource?: string): Place => ({ baseUrl: completeUrl(provider, url), urlSource });
  if (settings.baseUrl && describedProvider(settings) === provider) return at(settings.baseUrl);
  const usual = presetOf(provider).baseUrl;
  const exported = exportedUrl(provider);
  if (exported) return at(exported, urlVariableOf(provider));
  const stored = logins.find((login) => login.provider === provider);
  if (stored && !variable(keyVariableOf(provider))) return at(stored.baseUrl, 'login');
  if (usual) return at(usual);
  const fix = `Run \`devstation login ${provider}\`, or set DEVSTATION_BASE_URL, such as http://localhost:8080/v1`;
  throw new UserError('auth', `${provider} needs an address. ${fix}.`);
}

function keyFor(
  provider: Provider,
  baseUrl: string,
  settings: Settings,
  logins: Login[],
): Pick<Address, 'key' | 'keyVariable'> {
  // The generic key belongs to the server that the user set up, not to one that a name or a login led to.
  const stored = logins.find((login) => login.key && completeUrl(provider, login.baseUrl) === baseUrl);
  const isIntended = describedProvider(settings) === provider && (settings.baseUrl || !stored);
  const ownVariable = variableBoundTo(baseUrl, provider);
  const keyVariable = isIntended && variable(GENERIC_KEY) ? GENERIC_KEY : ownVariable;
  const key = variable(keyVariable);
  return stored && !key ? { key: stored.key } : { key, keyVariable: keyVariable ?? GENERIC_KEY };
}

/** A provider's variable goes to the address exported beside it, or else to the provider's own. */
function variableBoundTo(baseUrl: string, provider: Provider): string | undefined {
  const service = serviceAt(baseUrl);
  const owner = [provider, ...(service ? [service] : [])].find((each) => {
    const exported = exportedUrl(each);
    return exported ? completeUrl(each, exported) === baseUrl : each === service;
  });
  return owner && keyVariableOf(owner);
}

export function completeUrl(provider: Provider, given: string): string {
  const { origin, pathname, username, password, search } = new URL(given);
  if (username || password || search) {
    throw new UserError('auth', `The base URL must have no password or query. Put the key in ${GENERIC_KEY}.`);
  }
  // People paste the whole endpoint, or leave the version out.
  const path = pathname.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, '');
  return origin + (presetOf(provider).protocol === 'messages' || !path ? `${path.replace(/\/v1$/, '')}/v1` : path);
}

export function headersFor({ provider, key, keyVariable }: Address): Record<string, string> {
  const bearer: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  if (provider !== 'anthropic') return bearer;
  return {
    'anthropic-version': '2023-06-01',
    ...(key && keyVariable !== ANTHROPIC_TOKEN ? { 'x-api-key': key } : bearer),
  };
}

export function protocolAt({ provider, dialect, baseUrl }: Address): Protocol {
  if (provider === 'openai-compatible' && baseUrl.includes(':11434/')) return 'ollama';
  // OpenAI's current models take no tools over Chat Completions, and no other service is sure to have Responses.
  if (dialect !== provider) return dialect === 'openai' ? 'responses' : 'chat';
  return presetOf(provider).protocol;
}

/** Where a local server keeps its own API, beside the compatible one. */
export const rootOf = ({ baseUrl }: Address): string => baseUrl.replace(/\/v1$/, '');

const LOCAL_HOST =
  /^([^.]+|.+\.(local|localhost|internal|lan|ts\.net)|(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+)$/;
export const isLocal = ({ baseUrl }: Address): boolean => LOCAL_HOST.test(new URL(baseUrl).hostname);
