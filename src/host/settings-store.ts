import { mkdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import Conf from 'conf';
import { applyEdits, modify } from 'jsonc-parser';
import { readJsonFile } from './json-file.ts';
import { withLock } from './lock.ts';
import type { Workspace } from './paths.ts';
import { areSettingsTrusted, isSpellingOf, settingsTrustItem } from './settings.ts';
import type { SettingName } from './settings-schema.ts';
import { readText } from './text.ts';
import { grantTrust } from './trust.ts';

/** The formatter takes time by the square of a line's length. */
const LONGEST_FORMATTED = 50_000;

/** Sets one setting, or with undefined removes it. The rest of the file stays as the user wrote it, comments included. */
async function rewrite(path: string, name: SettingName, value: unknown): Promise<void> {
  const stored = { ...((await readJsonFile(path)) as object) };
  const before = (await readText(path))?.trim() || '{}';
  const key = Object.keys(stored).find((typed) => isSpellingOf(name, typed)) ?? name;
  if (value === undefined && !(key in stored)) return;
  const formattingOptions = before.length < LONGEST_FORMATTED ? { insertSpaces: true, tabSize: 2 } : undefined;
  const store = new Conf<Record<string, unknown>>({
    cwd: dirname(path),
    configName: basename(path, '.json'),
    configFileMode: 0o600,
    accessPropertiesByDotNotation: false,
    deserialize: () => stored,
    serialize: (values) => `${applyEdits(before, modify(before, [key], values[key], { formattingOptions }))}\n`,
  });
  try {
    if (value === undefined) store.delete(key);
    else store.set(key, value);
  } catch (error) {
    throw Object.assign(error as Error, { path });
  }
}

/** With `project`, the path is that workspace's own file. */
export function storeSetting(path: string, name: SettingName, value: unknown, project?: Workspace): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return withLock(dirname(path), async () => {
    // The user's own change needs no `trust`, but it must not carry anything untrusted in with it.
    const staysTrusted = project && (await areSettingsTrusted(project));
    await rewrite(path, name, value);
    const item = staysTrusted && (await settingsTrustItem(project));
    if (item) await grantTrust(project, item);
  });
}
