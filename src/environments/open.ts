import type { Workspace } from '../host/paths.ts';
import { realPath } from '../host/real-path.ts';
import { registerSecret } from '../host/secrets.ts';
import type { Surroundings } from '../host/shell.ts';
import { systemKeychain } from './keychain.ts';
import { SHORTEST_MASKED, textsToMask } from './secrecy.ts';
import { checkName, environmentNames, environmentPath, holdEnvironment, readEnvironment } from './store.ts';
import { variablesFor } from './variables.ts';
import { openVault } from './vault.ts';

export type Environment = Surroundings & {
  name: string;
  /** Of its variables and secrets. */
  names: string[];
  masked: string[];
  hasInit: boolean;
  close(): void;
};

export function maskFromNowOn(texts: string[]): void {
  for (const text of texts) registerSecret(text, text.includes('=') ? 1 : SHORTEST_MASKED);
}

/** One that has been deleted has none left to mask. */
export async function maskSecretsOf(name: string, workspace: Workspace): Promise<void> {
  if (environmentNames().includes(name.toLowerCase())) (await openEnvironment(name, workspace)).close();
}

/** Its secrets are masked from here on, in all that this process stores, sends or shows. */
export async function openEnvironment(typed: string, workspace: Workspace): Promise<Environment> {
  const name = checkName(typed);
  const { variables, vault, init } = await readEnvironment(name);
  const { values: secrets } = await openVault(name, vault, systemKeychain(workspace));
  const masked = textsToMask(secrets);
  maskFromNowOn(masked);
  const close = await holdEnvironment(name);
  const home = realPath('/', environmentPath(name, 'home'));
  const values = { ...variables, ...secrets };
  return {
    name,
    home,
    names: Object.keys(values),
    masked,
    hasInit: init !== '',
    variables: (profile) => variablesFor(home, values, profile),
    close,
  };
}
