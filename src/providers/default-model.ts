// The default model, as the personal settings hold it.
import { readJsonFile } from '../host/json-file.ts';
import { isSpellingOf, personalSettingsPath } from '../host/settings.ts';
import type { SettingName, Settings } from '../host/settings-schema.ts';
import { storeSetting } from '../host/settings-store.ts';
import { completeUrl } from './address.ts';
import { GENERIC_KEY, variable } from './exported.ts';
import { describedProvider, fullName, type Named, splitFullName } from './naming.ts';
import { isProvider, type Provider, presetOf } from './presets.ts';

const NAMES = ['provider', 'model', 'baseUrl', 'contextWindow', 'price'] as const;

async function personalValues(): Promise<Settings> {
  const entries = Object.entries((await readJsonFile(personalSettingsPath())) ?? {});
  const valueIn = (name: SettingName): unknown => entries.find(([key]) => isSpellingOf(name, key))?.[1] ?? undefined;
  return Object.fromEntries(NAMES.map((name) => [name, valueIn(name)])) as Settings;
}

const store = (name: SettingName, value: string | undefined): Promise<void> =>
  storeSetting(personalSettingsPath(), name, value);

/** An address, a price or the generic key goes with the provider setting, and must not pass to another provider. */
function hangsOnProvider({ baseUrl, contextWindow, price }: Settings): boolean {
  const exported = !variable('DEVSTATION_PROVIDER') && (variable('DEVSTATION_BASE_URL') ?? variable(GENERIC_KEY));
  return Boolean(baseUrl ?? contextWindow ?? price ?? exported);
}

/** Without a model, the provider's own default applies. `baseUrl` replaces one that the file has for this provider. */
export async function saveDefault({ provider, model }: Named, baseUrl?: string): Promise<void> {
  const personal = await personalValues();
  const isDescribed = describedProvider(personal) === provider;
  if (!isDescribed && hangsOnProvider(personal)) {
    return store('model', fullName({ provider, model: model ?? presetOf(provider).defaultModel }));
  }
  const moved = baseUrl && personal.baseUrl && completeUrl(provider, personal.baseUrl) !== baseUrl;
  if (moved) await store('baseUrl', baseUrl);
  if (personal.provider !== provider) await store('provider', provider);
  // As in `groq/compound`, which would be read as a provider and a model.
  const name = model && isProvider(model.split('/')[0] ?? '') ? fullName({ provider, model }) : model;
  if (personal.model !== name) await store('model', name);
}

export async function forgetDefault(provider: Provider): Promise<void> {
  const personal = await personalValues();
  const elsewhere = splitFullName(personal.model)?.provider;
  if (elsewhere === provider) await store('model', undefined);
  if (personal.provider !== provider || hangsOnProvider(personal)) return;
  if (!elsewhere) await store('model', undefined);
  await store('provider', undefined);
}
