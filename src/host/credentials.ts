// The servers that the user has set up, and their keys. A key is looked up by address, so it can reach no other.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from './errors.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';
import { withLock } from './lock.ts';
import { personalFolder } from './paths.ts';
import { registerSecret } from './secrets.ts';

export type Login = { provider: string; baseUrl: string; key?: string };

export const credentialsPath = (): string => join(personalFolder(), 'credentials.json');

function isLogin(entry: Partial<Record<keyof Login, unknown>> | null): boolean {
  const { provider, baseUrl, key = '' } = entry ?? {};
  return typeof provider === 'string' && typeof key === 'string' && URL.canParse(String(baseUrl));
}

/** The newest first. Every key is masked from now on, whether or not it is used. */
export async function readLogins(): Promise<Login[]> {
  const logins = ((await readJsonFile(credentialsPath())) ?? []) as Login[];
  if (!Array.isArray(logins) || !logins.every(isLogin)) {
    const shape = 'a list of {"provider", "baseUrl", "key"}';
    throw new UserError('settings', `${credentialsPath()} must hold ${shape}. Remove it and log in again.`);
  }
  for (const { key } of logins) registerSecret(key ?? '');
  return logins;
}

function changeLogins(change: (logins: Login[]) => Login[]): Promise<void> {
  mkdirSync(personalFolder(), { recursive: true, mode: 0o700 });
  return withLock(personalFolder(), async () => writeJsonFile(credentialsPath(), change(await readLogins())));
}

/** Without a key of its own, it keeps the one that the address has. */
export function storeLogin({ provider, baseUrl, key }: Login): Promise<void> {
  return changeLogins((logins) => {
    const old = logins.find((login) => login.provider === provider && login.baseUrl === baseUrl);
    return [{ provider, baseUrl, key: key ?? old?.key }, ...logins.filter((login) => login !== old)];
  });
}

export const removeLogins = (provider: string): Promise<void> =>
  changeLogins((logins) => logins.filter((login) => login.provider !== provider));
