// From a provider's name to a stored login: ask, check, and only then save.
import type { CommandContext, CommandResult } from '../command/command.ts';
import { readLogins } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import { checkSetting } from '../host/settings.ts';
import { type Address, addressAt, completeUrl, isLocal, placeOf } from '../providers/address.ts';
import { listModels } from '../providers/listing.ts';
import { chooseProvider } from '../providers/naming.ts';
import { type Provider, presetOf, serviceAt } from '../providers/presets.ts';
import { style } from '../terminal/style.ts';
import { adopt } from './adopt.ts';
import type { KeyAnswer } from './key-form.ts';
import { pickModel } from './model-list.ts';
import { isListed, listIfOffered, tryModel, unknownModel } from './trial.ts';

type Given = { baseUrl?: string; key?: string; model?: string };

const USUAL_SERVER = 'http://localhost:8080/v1';

export const takesKey = (provider: Provider): boolean =>
  provider === 'openai-compatible' || Boolean(presetOf(provider).variable);

async function knownUrl(context: CommandContext, provider: Provider): Promise<string | undefined> {
  const [settings, logins] = [await context.settings(), await readLogins()];
  try {
    return placeOf(provider, settings, logins).baseUrl;
  } catch (error) {
    if (provider !== 'openai-compatible') throw error;
    return undefined;
  }
}

/** The default model, if it is this provider's: a new key must not change it. */
async function currentModel(context: CommandContext, { provider, baseUrl }: Address): Promise<string | undefined> {
  try {
    const named = chooseProvider(await context.settings(), await readLogins());
    return named.provider === provider && (await knownUrl(context, provider)) === baseUrl ? named.model : undefined;
  } catch {
    return undefined;
  }
}

async function askForm(context: CommandContext, provider: Provider, url?: string): Promise<KeyAnswer | undefined> {
  const { label, keysAt } = presetOf(provider);
  const { askForKey } = await import('./key-form.ts');
  const isGateway = url && keysAt && !serviceAt(url);
  const request = {
    title: isGateway ? `${label}, through ${new URL(url).host}` : label,
    hint: keysAt ? `paste it${isGateway ? '' : ` from ${keysAt}`}` : 'leave it empty if the server needs none',
    address: keysAt || context.flags['base-url'] ? undefined : (url ?? USUAL_SERVER),
    signal: context.signal,
  };
  return context.session ? context.session.aside(() => askForKey(request)) : askForKey(request);
}

function urlFrom(provider: Provider, typed: string): string {
  const withScheme = /^[\w.-]+:\d+(\/|$)/.test(typed) ? `http://${typed}` : typed;
  return completeUrl(provider, checkSetting('baseUrl', withScheme, 'The address') ?? '');
}

function addressFrom(provider: Provider, baseUrl: string | undefined, key: string | undefined): Address {
  if (!baseUrl) throw new UserError('usage', `Give the server's address, as in: --base-url ${USUAL_SERVER}`);
  const address = addressAt(provider, { baseUrl, key: key || undefined, urlSource: 'login' });
  if (presetOf(provider).variable && !key) {
    throw new UserError(
      'auth',
      `No key was given. Type it into the form, or pipe it to \`devstation login ${provider}\`.`,
    );
  }
  if (key && baseUrl.startsWith('http:') && !isLocal(address)) {
    throw new UserError('auth', `${baseUrl} is not encrypted, so others could read the key. Use its https:// address.`);
  }
  return address;
}

/** Undefined when the user backs out. */
async function askForModel(context: CommandContext, address: Address): Promise<string | undefined> {
  const { signal } = context;
  const questions = await context.questions();
  const models = await (questions && takesKey(address.provider) ? listIfOffered : listModels)(address, signal);
  if (!models) return (await questions?.text('This server lists no models. Which one?', { signal })) || undefined;
  const [first] = models;
  if (!first) {
    const fix = address.provider === 'ollama' ? 'Download one with `ollama pull NAME`' : 'Load one';
    throw new UserError('provider', `${address.baseUrl} is running, but has no model. ${fix}, then try again.`);
  }
  if (models.length > 1 && questions) return pickModel(questions, models, { signal });
  // Picking among a gateway's models could pick its dearest.
  if (models.length === 1 || !takesKey(address.provider)) return first.name;
  const names = models.slice(0, 8).map(({ name }) => name);
  throw new UserError('usage', `Name a model with --model. ${address.baseUrl} offers ${names.join(', ')}.`);
}

async function check(context: CommandContext, address: Address, model: string): Promise<void> {
  if (takesKey(address.provider)) {
    if (!context.json) context.print(style.dim(`Checking with one short request to ${new URL(address.baseUrl).host}…`));
    return tryModel(address, model, context.signal);
  }
  // A request would load the whole model into memory.
  const models = await listModels(address, context.signal);
  if (!isListed(models, model)) throw unknownModel(address, model, models);
}

export async function connectTo(
  context: CommandContext,
  address: Address,
  wanted?: string,
): Promise<CommandResult | undefined> {
  const { provider, dialect } = address;
  const { defaultModel } = presetOf(dialect);
  const kept = wanted ?? (takesKey(provider) ? await currentModel(context, address) : undefined);
  const named = kept ?? (defaultModel ? undefined : await askForModel(context, address));
  const model = named ?? defaultModel;
  if (!model) return undefined;
  await check(context, address, model);
  return adopt(context, { provider, model: named }, address);
}

/** Asks for what was not given. Undefined when the user backs out. */
export async function connect(
  context: CommandContext,
  provider: Provider,
  given: Given = {},
): Promise<CommandResult | undefined> {
  // Settings that cannot be read could not be written either, and that is better said before the form.
  await context.settings();
  if (provider === 'local') return (await import('./embedded.ts')).setUpEmbedded(context, given.model);
  const url = given.baseUrl ? urlFrom(provider, given.baseUrl) : await knownUrl(context, provider);
  const asks = takesKey(provider) && given.key === undefined;
  const answer = asks ? await askForm(context, provider, url) : { key: given.key, address: undefined };
  if (!answer) return undefined;
  const address = addressFrom(provider, answer.address ? urlFrom(provider, answer.address) : url, answer.key);
  return connectTo(context, address, given.model);
}
