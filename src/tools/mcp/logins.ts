// Stored OAuth logins: one for each server URL, with the issuer that granted it.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { OAuthClientProvider } from '@modelcontextprotocol/client';
import { writeJsonFile } from '../../host/json-file.ts';
import { personalFolder } from '../../host/paths.ts';
import { registerSecret } from '../../host/secrets.ts';
import { digestOf } from './names.ts';

export type Login = {
  issuer?: string;
  client?: Awaited<ReturnType<OAuthClientProvider['clientInformation']>>;
  tokens?: Awaited<ReturnType<OAuthClientProvider['tokens']>>;
};

export const loginFolder = (url: string): string => join(personalFolder(), 'mcp', 'logins', digestOf(url));
// The policy knows a file of this name as credentials.
const loginPath = (url: string): string => join(loginFolder(url), 'credentials.json');

function registered(login: Login): Login {
  const { client, tokens } = login;
  for (const secret of [client?.client_secret, tokens?.access_token, tokens?.refresh_token])
    registerSecret(secret ?? '');
  return login;
}

/** A damaged file counts as no login, which `mcp login` mends. */
export function readLogin(url: string): Login {
  try {
    return registered(JSON.parse(readFileSync(loginPath(url), 'utf8')));
  } catch {
    return {};
  }
}

export const saveLogin = (url: string, login: Login): void => writeJsonFile(loginPath(url), registered(login));

/** Whether there was one. */
export function forgetLogin(url: string): boolean {
  const existed = existsSync(loginPath(url));
  rmSync(loginFolder(url), { recursive: true, force: true });
  return existed;
}
