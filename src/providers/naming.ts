// Which provider the settings, or a model's name, lead to.
import type { Login } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import type { Settings } from '../host/settings-schema.ts';
import { exportedUrl, keyVariableOf, variable } from './exported.ts';
import { isProvider, makerOf, PROVIDERS, type Provider, presetOf, serviceAt } from './presets.ts';

export type Named = { provider: Provider; model?: string };

/** Nothing says which model to use, so a front end may offer to set one up. */
export class NoModel extends UserError {
  constructor() {
    super(
      'auth',
      'No model is set up. Export a key such as ANTHROPIC_API_KEY, or run `devstation login`, which also sets up ' +
        'Ollama, LM Studio, llama.cpp or the embedded model. DEVSTATION_BASE_URL names any other server.',
    );
  }
}

/** The embedded engine has no address, so its logins name the models that the user has chosen instead. */
export const EMBEDDED = 'local:';
export const embeddedLogin = (model: string): Login => ({ provider: 'local', baseUrl: EMBEDDED + model });

/** The one form that always names both. A slash cannot, since many models have one in their own name. */
export const fullName = ({ provider, model = '' }: { provider: string; model?: string }): string =>
  `${model}@${provider}`;

export function splitFullName(name = ''): Named | undefined {
  const at = name.lastIndexOf('@');
  const provider = name.slice(at + 1).toLowerCase();
  return at >= 0 && isProvider(provider) ? { provider, model: name.slice(0, at) || undefined } : undefined;
}

export function providerNamed(typed: string): Provider {
  const name = typed.trim().toLowerCase();
  if (isProvider(name)) return name;
  // Anything long is probably a key in the wrong place.
  const quoted = name.length < 20 ? `"${typed}"` : 'of that name';
  throw new UserError('auth', `There is no provider ${quoted}. Choose one of ${PROVIDERS.join(', ')}.`);
}

/** The provider that `baseUrl`, `price` and `contextWindow` are about. */
export function describedProvider({ provider, baseUrl }: Settings): Provider | undefined {
  if (provider !== undefined) return providerNamed(provider);
  return baseUrl ? (serviceAt(baseUrl) ?? 'openai-compatible') : undefined;
}

/** Exported keys come before stored ones. */
export function providersWithKeys(logins: Login[]): Provider[] {
  const exported = PROVIDERS.filter((provider) => variable(keyVariableOf(provider)));
  const stored = logins.flatMap(({ provider, key }) => (key && isProvider(provider) ? provider : []));
  return [...new Set([...exported, ...stored])];
}

/** Those that the user's own settings, environment or logins name. */
export function providersSetUp(settings: Settings, logins: Login[]): Provider[] {
  const withKeys = providersWithKeys(logins);
  return PROVIDERS.filter(
    (provider) =>
      provider === describedProvider(settings) ||
      withKeys.includes(provider) ||
      logins.some((login) => login.provider === provider),
  );
}

export function chooseProvider(settings: Settings, logins: Login[]): Named {
  const { model, baseUrl } = settings;
  const described = describedProvider(settings);
  const full = splitFullName(model);
  if (full) return full;
  const withKeys = providersWithKeys(logins);
  const isGateway = (provider: Provider): boolean => {
    const url = exportedUrl(provider) ?? logins.find((login) => login.provider === provider)?.baseUrl;
    return (
      provider === 'openai-compatible' || Boolean(presetOf(provider).variable && url && serviceAt(url) !== provider)
    );
  };
  const servesAnyName = (provider: Provider): boolean => !presetOf(provider).family || isGateway(provider);

  /** `openai/gpt-oss-120b` may be a provider and a model, or one whole name at OpenRouter, Groq or a local server. */
  function prefixNamesProvider(prefix: Provider, rest: string): boolean {
    if (prefix === 'openrouter' && !rest.includes('/')) return false;
    if (prefix === settings.provider) return true;
    if (baseUrl || described === 'openai-compatible') return false;
    const { family } = presetOf(prefix);
    if (!family) return true;
    if (described) return !servesAnyName(described);
    return (withKeys.includes(prefix) && family.test(rest)) || !withKeys.some(servesAnyName);
  }

  const [, prefix = '', rest = ''] = /^([^/]+)\/(.+)$/.exec(model ?? '') ?? [];
  if (isProvider(prefix) && prefixNamesProvider(prefix, rest)) return { provider: prefix, model: rest };
  const maker = makerOf(model ?? '');
  const keyedMaker = withKeys.find((provider) => provider === maker);
  if (described)
    return { provider: baseUrl || servesAnyName(described) ? described : (keyedMaker ?? described), model };
  const reseller = withKeys.find((each) => (model?.includes('/') ? servesAnyName(each) : maker && isGateway(each)));
  const provider = (model?.includes('/') ? undefined : keyedMaker) ?? reseller ?? maker ?? withKeys[0];
  if (!provider) throw new NoModel();
  return { provider, model };
}
