// Which server the settings mean, and which key may go to it.
import { UserError } from '../host/errors.ts';
import { registerSecret } from '../host/secrets.ts';
import type { Settings } from '../host/settings-schema.ts';
import { isProvider, makerOf, PROVIDERS, type Provider, presetOf, serviceAt } from './presets.ts';

export type Address = {
  provider: Provider;
  /** Whose quirks and prices apply: `openai-compatible` aimed at a known service takes that service's. */
  dialect: Provider;
  /** No trailing slash. Includes the version, also for Anthropic. */
  baseUrl: string;
  key?: string;
  /** Where the key came from, or where one should go. */
  keyVariable: string;
};

const GENERIC_KEY = 'DEVSTATION_API_KEY';

const variable = (name = ''): string | undefined => process.env[name]?.trim() || undefined;
const hasKey = (provider: Provider): boolean => Boolean(variable(presetOf(provider).variable));

export function resolveAddress(settings: Settings): { address: Address; model?: string } {
  const { provider, model } = chooseProvider(settings);
  const baseUrl = baseUrlOf(provider, settings.baseUrl);
  const service = serviceAt(baseUrl);
  const dialect = provider === 'openai-compatible' ? (service ?? provider) : provider;

  const ownVariable = service && presetOf(service).variable;
  // The generic key belongs to the server that the user set up, not to one that a model's name led to.
  const intended = variable('DEVSTATION_PROVIDER')?.toLowerCase() ?? settings.provider;
  const isIntended = intended ? intended === provider : Boolean(settings.baseUrl);
  const keyVariable = isIntended && variable(GENERIC_KEY) ? GENERIC_KEY : ownVariable;
  const key = variable(keyVariable);
  if (service && !key) throw new UserError('auth', `There is no key for ${service}. Export ${ownVariable}.`);
  if (key && /[^ -~]/.test(key)) {
    throw new UserError('auth', `${keyVariable} holds a character that no key has. Copy the key again.`);
  }
  if (key) registerSecret(key);
  return { address: { provider, dialect, baseUrl, key, keyVariable: keyVariable ?? GENERIC_KEY }, model };
}

function chooseProvider({ provider, model, baseUrl }: Settings): { provider: Provider; model?: string } {
  if (provider !== undefined && !isProvider(provider)) {
    throw new UserError('auth', `There is no provider "${provider}". Choose one of ${PROVIDERS.join(', ')}.`);
  }
  const [, prefix = '', rest = ''] = /^([^/]+)\/(.+)$/.exec(model ?? '') ?? [];
  if (isProvider(prefix) && prefixNamesProvider(prefix, rest, provider, baseUrl)) {
    return { provider: prefix, model: rest };
  }
  const chosen = provider ?? (baseUrl ? (serviceAt(baseUrl) ?? 'openai-compatible') : providerFromKeys(model));
  return { provider: chosen, model };
}

/** `openai/gpt-oss-120b` may be a provider and a model, or one whole name at OpenRouter, Groq or a local server. */
function prefixNamesProvider(prefix: Provider, rest: string, chosen?: Provider, baseUrl?: string): boolean {
  if (prefix === 'openrouter' && !rest.includes('/')) return false;
  if (prefix === chosen) return true;
  if (baseUrl) return false;
  const { family } = presetOf(prefix);
  if (!family) return true;
  if (chosen) return Boolean(presetOf(chosen).family);
  return (hasKey(prefix) && family.test(rest)) || !(hasKey('openrouter') || hasKey('groq'));
}

function providerFromKeys(model = ''): Provider {
  const withKeys = PROVIDERS.filter(hasKey);
  const reseller = model.includes('/') ? withKeys.find((provider) => !presetOf(provider).family) : undefined;
  const provider = reseller ?? makerOf(model) ?? withKeys[0];
  if (provider) return provider;
  const variables = PROVIDERS.flatMap((name) => presetOf(name).variable ?? []).join(', ');
  throw new UserError(
    'auth',
    `No model is set up. Export a key (${variables}), or use a local model: set DEVSTATION_PROVIDER to ollama or ` +
      `lmstudio, or DEVSTATION_BASE_URL to any OpenAI-compatible server, with ${GENERIC_KEY} if it needs a key.`,
  );
}

function baseUrlOf(provider: Provider, chosen?: string): string {
  const { protocol, baseUrl: usual } = presetOf(provider);
  const given = chosen ?? usual;
  if (!given) {
    throw new UserError(
      'auth',
      `${provider} needs an address. Set DEVSTATION_BASE_URL, such as http://localhost:8080/v1.`,
    );
  }
  const { origin, pathname, username, password, search } = new URL(given);
  if (username || password || search) {
    throw new UserError('auth', `The base URL must have no password or query. Put the key in ${GENERIC_KEY}.`);
  }
  // People paste the whole endpoint, or leave the version out.
  const path = pathname.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, '');
  return origin + (protocol === 'messages' || !path ? `${path.replace(/\/v1$/, '')}/v1` : path);
}

export function headersFor({ provider, key }: Address): Record<string, string> {
  if (provider === 'anthropic') return { 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) };
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** Where a local server keeps its own API, beside the compatible one. */
export const rootOf = ({ baseUrl }: Address): string => baseUrl.replace(/\/v1$/, '');

const LOCAL_HOST =
  /^([^.]+|.+\.(local|localhost|internal|lan|ts\.net)|(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+)$/;
export const isLocal = ({ baseUrl }: Address): boolean => LOCAL_HOST.test(new URL(baseUrl).hostname);
