// Environments lie in the personal folder, which the sandbox hides and no clone can write to.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { UserError } from '../host/errors.ts';
import { readJsonFile, writeJsonFile } from '../host/json-file.ts';
import { lockHolder, tryLock, withLock } from '../host/lock.ts';
import { personalFolder } from '../host/paths.ts';
import { removeTree } from '../host/shell/scratch.ts';
import type { Keychain } from './keychain.ts';
import { EMPTY_VAULT, openVault, type Values, valuesSchema, vaultSchema } from './vault.ts';

const storedSchema = v.object({ variables: valuesSchema, vault: vaultSchema, init: v.string() });
export type Stored = v.InferOutput<typeof storedSchema>;

export type Change = {
  variables: Values;
  secrets: Values;
  /** The names among `variables` that only look harmless. One that is a secret already stays one. */
  guessed: string[];
  unset: string[];
  /** Empty removes the script. */
  init?: string;
};

const NAME = /^[a-z\d][\w-]{0,39}$/;
// The policy asks before the model reads a file of this name, in every mode.
const FILE = 'credentials.json';

const root = (): string => join(personalFolder(), 'environments');
export const environmentPath = (name: string, ...parts: string[]): string => join(root(), name, ...parts);

/** Names are folders, so they have one letter case on every system. */
export function checkName(typed: string): string {
  const name = typed.toLowerCase();
  if (NAME.test(name) && name !== 'none') return name;
  throw new UserError(
    'usage',
    `"${typed}" cannot be a name. Use up to 40 letters, digits, - and _, other than "none".`,
  );
}

export function environmentNames(): string[] {
  const names = existsSync(root()) ? readdirSync(root()) : [];
  return names.filter((name) => NAME.test(name) && existsSync(environmentPath(name, FILE))).sort();
}

function requireEnvironment(name: string): void {
  const names = environmentNames();
  if (names.includes(name)) return;
  const others = names.length > 0 ? `, or use one of: ${names.join(', ')}` : '';
  const fix = `Make it with \`devstation env create ${name}\`${others}.`;
  throw new UserError('no-environment', `There is no environment ${name}. ${fix}`);
}

export async function readEnvironment(name: string): Promise<Stored> {
  requireEnvironment(name);
  const path = environmentPath(name, FILE);
  const parsed = v.safeParse(storedSchema, await readJsonFile(path));
  if (parsed.success) return parsed.output;
  throw new UserError('damaged', `${path} is damaged. Restore it, or run \`devstation env delete ${name}\`.`);
}

function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  mkdirSync(root(), { recursive: true, mode: 0o700 });
  return withLock(root(), work);
}

const without = (values: Values, names: string[]): Values =>
  Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name)));

async function merge(name: string, old: Stored, change: Change, keychain: Keychain): Promise<Stored> {
  const { values, seal } = await openVault(name, old.vault, keychain);
  const unknown = change.unset.find((key) => !Object.hasOwn({ ...old.variables, ...values }, key));
  if (unknown) throw new UserError('usage', `Environment ${name} has no ${unknown}. Nothing was changed.`);
  const gone = [...change.unset, ...Object.keys(change.variables), ...Object.keys(change.secrets)];
  const variables = without(
    change.variables,
    change.guessed.filter((key) => Object.hasOwn(values, key)),
  );
  const stillSecret = without(change.variables, Object.keys(variables));
  return {
    variables: { ...without(old.variables, gone), ...variables },
    vault: await seal({ ...without(values, gone), ...stillSecret, ...change.secrets }),
    init: change.init ?? old.init,
  };
}

export function saveEnvironment(name: string, change: Change, isNew: boolean, keychain: Keychain): Promise<Stored> {
  return inTurn(async () => {
    if (isNew && environmentNames().includes(name)) {
      throw new UserError('exists', `Environment ${name} exists. Change it with \`devstation env update ${name}\`.`);
    }
    const old = isNew ? { variables: {}, vault: EMPTY_VAULT, init: '' } : await readEnvironment(name);
    const stored = await merge(name, old, change, keychain);
    writeJsonFile(environmentPath(name, FILE), stored);
    return stored;
  });
}

/** Keeps the environment from being deleted, until the returned function is called or this process ends. */
export function holdEnvironment(name: string): Promise<() => void> {
  return inTurn(async () => {
    requireEnvironment(name);
    mkdirSync(environmentPath(name, 'home'), { recursive: true, mode: 0o700 });
    const claim = mkdtempSync(environmentPath(name, 'user-'));
    tryLock(claim);
    return () => rmSync(claim, { recursive: true, force: true });
  });
}

export async function deleteEnvironment(name: string, keychain: Keychain): Promise<void> {
  const { vault } = await readEnvironment(name).catch(() => ({ vault: EMPTY_VAULT }));
  const bin = join(root(), `.deleted-${process.pid}-${Date.now()}`);
  await inTurn(async () => {
    requireEnvironment(name);
    const claims = readdirSync(environmentPath(name)).filter((entry) => entry.startsWith('user-'));
    const user = claims.map((claim) => lockHolder(environmentPath(name, claim))).find(Boolean);
    if (user) {
      const fix = 'End that conversation or sandbox first.';
      throw new UserError('locked', `Process ${user} is using environment ${name}. ${fix}`);
    }
    rmSync(environmentPath(name, FILE));
    // In one step, so that a new environment of this name never starts with half of the old home folder.
    renameSync(environmentPath(name), bin);
  });
  if (vault.protection === 'keychain') await keychain.remove(vault.keyId);
  removeTree(bin);
}
