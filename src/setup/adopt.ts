// Makes a model that passed its check the default, and the session's.
import type { CommandContext, CommandResult } from '../command/command.ts';
import { readLogins, storeLogin } from '../host/credentials.ts';
import { loadSettings } from '../host/settings.ts';
import { type Address, resolveAddress } from '../providers/address.ts';
import { saveDefault } from '../providers/default-model.ts';
import { variable } from '../providers/exported.ts';
import { fullName, type Named } from '../providers/naming.ts';
import { presetOf } from '../providers/presets.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';

const OVERRIDES = ['DEVSTATION_PROVIDER', 'DEVSTATION_MODEL', 'DEVSTATION_BASE_URL'];

/** What would keep the next run from using this. */
async function override(
  context: CommandContext,
  { provider, model }: Named,
  at?: Address,
): Promise<string | undefined> {
  const exported = OVERRIDES.filter((name) => variable(name)).join(', ');
  const other = exported || "The project's own setting";
  try {
    const { settings } = await loadSettings(context.workspace, {});
    const { address, ...next } = resolveAddress(settings, await readLogins());
    if (address.provider !== provider || (model && next.model !== model)) return other;
    if (at?.key && address.key && address.key !== at.key) return address.keyVariable;
    return at && address.baseUrl !== at.baseUrl ? (address.urlSource ?? other) : undefined;
  } catch {
    return other;
  }
}

/** `login` is an address to store with its key. */
export async function adopt(context: CommandContext, named: Named, login?: Address): Promise<CommandResult> {
  const { provider, model = presetOf(login?.dialect ?? provider).defaultModel } = named;
  if (login) await storeLogin(login);
  await saveDefault(named, login?.baseUrl);
  await context.session?.agent.useModel(fullName({ provider, model }));
  const overriddenBy = await override(context, named, login);
  const lines = [
    `${style.green('✔')} ${inertLine(model ?? '')} (${provider}) is now your default model.`,
    login?.key && style.dim(`  The key is stored for you alone, and is only ever sent to ${login.baseUrl}.`),
    overriddenBy && `${style.yellow('▲')} ${overriddenBy} takes precedence while it is set.`,
  ];
  const data = { provider, model, baseUrl: login?.baseUrl ?? null, overriddenBy: overriddenBy ?? null };
  return { data, text: () => lines.filter(Boolean).join('\n') };
}
