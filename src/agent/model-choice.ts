// Which model a conversation uses, how hard it thinks, and who takes over when it fails.
import { readLogins, storeLogin } from '../host/credentials.ts';
import { describeError, UserError } from '../host/errors.ts';
import { EFFORTS, type Effort, type Settings } from '../host/settings-schema.ts';
import { placeOf } from '../providers/address.ts';
import { PATIENCE } from '../providers/endpoint.ts';
import { Outage } from '../providers/failure.ts';
import type { Model } from '../providers/model.ts';
import {
  embeddedLogin,
  fullName,
  type Named,
  providerNamed,
  providersSetUp,
  splitFullName,
} from '../providers/naming.ts';
import { resolveFallback, resolveModel } from '../providers/resolve.ts';
import type { Runtime } from './runtime.ts';

export type ModelWishes = {
  /** Chosen by the user for this conversation. */
  model?: string;
  /** `--effort` was given, so the settings' level beats a stored one for this run. */
  effortIsFlag?: boolean;
};

export type ModelChooser = {
  /** The model in use, or with `name` the one that the user switches to. A failed switch changes nothing. */
  use(name?: string): Promise<Model>;
  /** Undefined goes back to the settings' level. */
  setEffort(level: Effort | undefined): Promise<Model>;
  /** With `rememberModel`, a model that the user named becomes the default once it has answered. */
  turnEnded(): Promise<void>;
  /** The model that takes over after this error, if there is one. */
  fallBack(failed: Model, error: unknown): Promise<Model | undefined>;
};

type State = { first: Model; chosen: boolean; standIn?: Model };
type Base = Pick<Runtime, 'settings' | 'conversation' | 'record'>;

const nameOf = ({ provider, name }: Model): string => fullName({ provider, model: name });

function requireEffort({ name, efforts }: Model, level: Effort | undefined): void {
  if (!level || !efforts || efforts.includes(level)) return;
  const offer = efforts.length > 0 ? `Choose one of ${efforts.join(', ')}, or default` : 'It does not reason';
  throw new UserError('usage', `${name} has no effort level "${level}". ${offer}.`);
}

/** A journal could have come with a clone. It holds no address, and may name only what the user has set up. */
async function isSetUp(settings: Settings, named: Named | undefined): Promise<boolean> {
  const logins = await readLogins();
  if (named?.provider !== 'local') return providersSetUp(settings, logins).some((each) => each === named?.provider);
  return logins.some(({ baseUrl }) => baseUrl === embeddedLogin(named.model ?? '').baseUrl);
}

/** Naming a model that needs no key sets it up, or the choice could not be believed on resume. */
async function noteAsSetUp(settings: Settings, { provider: name, name: model }: Model): Promise<void> {
  const provider = providerNamed(name);
  if (await isSetUp(settings, { provider, model })) return;
  const login = provider === 'local' ? embeddedLogin(model) : { provider, ...placeOf(provider, settings, []) };
  // In a read-only home the choice lasts for this run.
  await storeLogin(login).catch(() => {});
}

export function createModelChooser(base: Base, wishes: ModelWishes, admit: (model: Model) => void): ModelChooser {
  const { settings, conversation, record } = base;
  let own = EFFORTS.find((level) => level === conversation.model?.effort);
  let effort = wishes.effortIsFlag ? settings.effort : (own ?? settings.effort);
  let uncheckedEffort = wishes.effortIsFlag ? effort : undefined;
  let state: State | undefined;
  /** The user has named the model, and it has not answered yet. */
  let awaitsProof = false;

  const patience = settings.fallbackModel ? PATIENCE.short : PATIENCE.full;
  const resolve = (model: string | undefined, level: Effort | undefined): Promise<Model> =>
    resolveModel({ ...settings, model, effort: level }, patience);
  const resolveStandIn = (level: Effort | undefined): Promise<Model> => resolveFallback({ ...settings, effort: level });

  /** Records what has changed, such as a window that a local server has revealed since. */
  function announce({ first, chosen, standIn }: State): Model {
    const model = standIn ?? first;
    const now = {
      provider: model.provider,
      model: model.name,
      contextWindow: model.contextWindow,
      chosen: chosen || undefined,
      effort: own,
      insteadOf: standIn && nameOf(first),
    };
    if (JSON.stringify(now) !== JSON.stringify(conversation.model)) record({ type: 'model.changed', ...now });
    return model;
  }

  async function keptChoice(): Promise<string | undefined> {
    const stored = conversation.model;
    if (!stored?.chosen) return undefined;
    const name = String(stored.insteadOf ?? fullName(stored));
    if (await isSetUp(settings, splitFullName(name))) return name;
    record({
      type: 'notice',
      text: `${name} is not set up here, so this conversation goes on with your default model.`,
    });
    return undefined;
  }

  async function switchTo(named: string | undefined): Promise<State> {
    const kept = named ?? (await keptChoice());
    const first = await resolve(kept ?? settings.model, effort);
    const asked = uncheckedEffort;
    // Refused once: a session then goes on with the nearest level.
    uncheckedEffort = undefined;
    requireEffort(first, asked);
    admit(first);
    if (named) await noteAsSetUp(settings, first);
    state = { first, chosen: Boolean(kept) };
    awaitsProof = Boolean(named);
    return state;
  }

  return {
    use: async (name) => announce(state && !name ? state : await switchTo(name ?? wishes.model)),
    async setEffort(level) {
      const { first, chosen, standIn } = state ?? (await switchTo(wishes.model));
      requireEffort(standIn ?? first, level);
      const next = level ?? settings.effort;
      state = { first: await resolve(nameOf(first), next), chosen, standIn: standIn && (await resolveStandIn(next)) };
      [own, effort] = [level, next];
      return announce(state);
    },
    async turnEnded() {
      if (!state || state.standIn || !awaitsProof || !settings.rememberModel || !conversation.turn?.steps) return;
      awaitsProof = false;
      const { saveDefault } = await import('../providers/default-model.ts');
      await saveDefault({ provider: providerNamed(state.first.provider), model: state.first.name }).catch((error) =>
        record({ type: 'notice', text: `The default model is unchanged. ${describeError(error).message}` }),
      );
    },
    async fallBack(failed, error) {
      if (!(error instanceof Outage) || !settings.fallbackModel || state?.first !== failed) return undefined;
      if (state.standIn) return state.standIn;
      try {
        const standIn = await resolveStandIn(effort);
        if (nameOf(standIn) === nameOf(failed)) return undefined;
        admit(standIn);
        state.standIn = standIn;
      } catch (obstacle) {
        record({ type: 'notice', text: `The fallback model cannot take over. ${describeError(obstacle).message}` });
        return undefined;
      }
      const { name, provider } = state.standIn;
      record({ type: 'notice', text: `${error.reason}. ${name} (${provider}) takes over from ${failed.name}.` });
      return announce(state);
    },
  };
}
