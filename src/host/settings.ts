import { join } from 'node:path';
import * as v from 'valibot';
import { attempt } from './attempt.ts';
import { UserError } from './errors.ts';
import { readJsonFile } from './json-file.ts';
import { personalFolder, type Workspace } from './paths.ts';
import { SETTINGS, type SettingName, type Settings, settingsSchema } from './settings-schema.ts';
import { isTrusted, type TrustItem } from './trust.ts';

type SettingSource = 'flag' | 'environment' | 'project' | 'personal' | 'default';
export type LoadedSettings = { settings: Settings; sources: Partial<Record<SettingName, SettingSource>> };
type Layer = { source: SettingSource; values: Partial<Settings> };

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];
const LONGEST_SHOWN = 300;
/** These make sense only with the provider that they were written beside. */
const PER_PROVIDER: SettingName[] = ['model', 'baseUrl', 'contextWindow', 'price'];

export const personalSettingsPath = (): string => join(personalFolder(), 'config.json');

/** `maxSteps`, `max-steps` and `MAX_STEPS` are one name. */
export const isSpellingOf = (name: SettingName, typed: string): boolean =>
  typed.replace(/[-_]/g, '').toLowerCase() === name.toLowerCase();

export function settingName(typed: string, where = ''): SettingName {
  const name = SETTING_NAMES.find((known) => isSpellingOf(known, typed));
  if (name) return name;
  throw new UserError(
    'settings',
    `There is no setting "${typed}"${where}. The settings are: ${SETTING_NAMES.join(', ')}.`,
  );
}

/** `label` says where the value was written. */
export function checkSetting<Name extends SettingName>(name: Name, value: unknown, label: string): Settings[Name] {
  const parsed = v.safeParse(settingsSchema.entries[name], value);
  if (parsed.success) return parsed.output as Settings[Name];
  const given = attempt(() => JSON.stringify(value)) ?? 'something nested this deeply';
  const shown = given.length > LONGEST_SHOWN ? `${given.slice(0, LONGEST_SHOWN)}…` : given;
  throw new UserError('settings', `${label} must be ${SETTINGS[name].expects}, not ${shown}.`);
}

async function readSettingsFile(path: string): Promise<Partial<Settings>> {
  const content = (await readJsonFile(path)) ?? {};
  if (typeof content !== 'object' || Array.isArray(content)) {
    throw new UserError('settings', `${path} must hold one object, such as {"model": "…"}. Fix or remove the file.`);
  }
  const entries = Object.entries(content).filter(([key, value]) => value !== null && key !== '$schema');
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const name = settingName(key, ` (in ${path})`);
      return [name, checkSetting(name, value, `"${key}" in ${path}`)];
    }),
  );
}

async function readProjectSettings(workspace: Workspace): Promise<{ values: Partial<Settings>; item?: TrustItem }> {
  // Started in the home folder, the project's file is the personal one.
  if (workspace.state === personalFolder()) return { values: {} };
  const values = await readSettingsFile(join(workspace.state, 'config.json'));
  const allows = SETTING_NAMES.filter((name) => name in values && !SETTINGS[name].harmless).map(
    (name) => `set ${name} to ${JSON.stringify(values[name])}`,
  );
  if (allows.length === 0) return { values };
  return { values, item: { source: '.devstation/config.json', content: allows.join('\n'), allows } };
}

/** The project's settings that wait for `trust`, if it has any. */
export async function settingsTrustItem(workspace: Workspace): Promise<TrustItem | undefined> {
  return (await readProjectSettings(workspace)).item;
}

export async function areSettingsTrusted(workspace: Workspace): Promise<boolean> {
  const item = await settingsTrustItem(workspace);
  return !item || isTrusted(workspace, item);
}

async function projectLayer(workspace: Workspace): Promise<Partial<Settings>> {
  const { values, item } = await readProjectSettings(workspace);
  if (!item || (await isTrusted(workspace, item))) return values;
  return Object.fromEntries(Object.entries(values).filter(([name]) => SETTINGS[name as SettingName].harmless));
}

function environmentLayer(): Partial<Settings> {
  const entries = SETTING_NAMES.flatMap((name) => {
    const { variable } = SETTINGS[name];
    const value = variable && process.env[variable]?.trim();
    return value ? [[name, checkSetting(name, value, variable)]] : [];
  });
  return Object.fromEntries(entries);
}

/** First found wins, except that `allow` and `deny` add up: a project cannot take a personal rule away. */
export async function loadSettings(workspace: Workspace, flags: Partial<Settings>): Promise<LoadedSettings> {
  const layers: Layer[] = [
    { source: 'flag', values: flags },
    { source: 'environment', values: environmentLayer() },
    { source: 'project', values: await projectLayer(workspace) },
    { source: 'personal', values: await readSettingsFile(personalSettingsPath()) },
    { source: 'default', values: v.parse(settingsSchema, {}) },
  ];
  const provider = layers.find(({ values }) => values.provider)?.values.provider;
  const settings: Record<string, unknown> = {};
  const sources: LoadedSettings['sources'] = {};
  for (const name of SETTING_NAMES) {
    const fits = ({ values }: Layer): boolean =>
      !PER_PROVIDER.includes(name) || (values.provider ?? provider) === provider;
    const layer = layers.find((each) => each.values[name] !== undefined && fits(each));
    const addsUp = name === 'allow' || name === 'deny';
    settings[name] = addsUp ? layers.flatMap(({ values }) => values[name] ?? []) : layer?.values[name];
    sources[name] = layer?.source;
  }
  return { settings: settings as Settings, sources };
}
