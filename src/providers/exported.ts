// What the environment says about each provider.
import { UserError } from '../host/errors.ts';
import { type Provider, presetOf, serviceAt } from './presets.ts';

export const GENERIC_KEY = 'DEVSTATION_API_KEY';
/** What Anthropic's own tools send to a gateway, as a bearer token. */
export const ANTHROPIC_TOKEN = 'ANTHROPIC_AUTH_TOKEN';

export const variable = (name = ''): string | undefined => process.env[name]?.trim() || undefined;

export function urlVariableOf(provider: Provider): string | undefined {
  const names = {
    ollama: ['OLLAMA_HOST'],
    openai: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'],
    gemini: ['GEMINI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'],
  }[provider as string] ?? [presetOf(provider).variable?.replace('API_KEY', 'BASE_URL')];
  return names.find((name) => variable(name));
}

export function keyVariableOf(provider: Provider): string | undefined {
  const usesToken = provider === 'anthropic' && urlVariableOf(provider) && variable(ANTHROPIC_TOKEN);
  return usesToken ? ANTHROPIC_TOKEN : presetOf(provider).variable;
}

/** The address exported beside a provider's key, as for a gateway. The key then belongs to that address alone. */
export function exportedUrl(provider: Provider): string | undefined {
  const name = urlVariableOf(provider);
  const value = variable(name);
  if (!value) return undefined;
  const url = provider === 'ollama' ? ollamaUrl(value) : value;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new UserError('auth', `${name} must be a URL such as https://gateway.example/v1. Correct or unset it.`);
  }
  // The service's own origin, whichever part of the path its SDK adds.
  return serviceAt(url) === provider ? presetOf(provider).baseUrl : url;
}

/** OLLAMA_HOST may lack a scheme, a host or a port, and may be the address that the server listens on. */
function ollamaUrl(value: string): string {
  const host = value.replace(/^(https?:\/\/)?(0\.0\.0\.0|\[::\]|(?=:\d))/, '$1localhost');
  return host.includes('://') ? host : `http://${host}${/:\d+\/?$/.test(host) ? '' : ':11434'}`;
}
