// One question that leads from nothing to a working model.
import type { CommandContext, CommandResult } from '../command/command.ts';
import { describeError } from '../host/errors.ts';
import { NoModel } from '../providers/naming.ts';
import { PROVIDERS, presetOf } from '../providers/presets.ts';
import { plural } from '../terminal/format.ts';
import { inert } from '../terminal/inert.ts';
import type { Choice, Questions } from '../terminal/questions.ts';
import { style } from '../terminal/style.ts';
import { hang } from '../terminal/width.ts';
import { connect, connectTo } from './connect.ts';
import { discoverServers } from './discover.ts';
import { proposalHint, setUpEmbedded } from './embedded.ts';

type Way = () => Promise<CommandResult | undefined>;

async function withKey(context: CommandContext, questions: Questions): Promise<CommandResult | undefined> {
  const choices = PROVIDERS.filter((provider) => presetOf(provider).variable).map((provider) => {
    const { label, defaultModel } = presetOf(provider);
    return { value: provider, label, hint: defaultModel };
  });
  const provider = await questions.pick('Which provider?', choices, { signal: context.signal });
  return provider && connect(context, provider);
}

async function waysIn(context: CommandContext, questions: Questions): Promise<Choice<Way>[]> {
  const servers = (await discoverServers()).map(({ label, address, models }) => ({
    label: `${label}, running at ${new URL(address.baseUrl).host}`,
    hint: models.length === 1 ? models[0]?.name : plural(models.length, 'model'),
    value: () => connectTo(context, address),
  }));
  return [
    ...servers,
    {
      label: 'An API key',
      hint: 'Anthropic, OpenAI, OpenRouter, Gemini and more',
      value: () => withKey(context, questions),
    },
    { label: `The embedded model: ${proposalHint()}`, hint: 'needs no key', value: () => setUpEmbedded(context) },
    {
      label: 'Another server',
      hint: 'any OpenAI-compatible address',
      value: () => connect(context, 'openai-compatible'),
    },
  ];
}

/** A way that fails or is left leads back to the question. Undefined when the user backs out of that too. */
export async function offerWays(context: CommandContext, questions: Questions): Promise<CommandResult | undefined> {
  const { signal } = context;
  for (;;) {
    const way = await questions.choose('Where should the model come from?', await waysIn(context, questions), {
      signal,
    });
    if (!way) return undefined;
    const result = await way().catch((error) => {
      signal.throwIfAborted();
      const lines = hang(`${style.red('✘')} `, inert(describeError(error).message), process.stdout.columns || 80);
      context.print(`${lines.join('\n')}\n`);
    });
    if (result) return result;
  }
}

/** Sets a model up if that is what `error` lacks and someone can answer. Otherwise it throws `error` again. */
export async function firstRun(error: unknown, context: CommandContext): Promise<void> {
  const questions = error instanceof NoModel && process.stdin.isTTY ? await context.questions() : undefined;
  if (!questions) throw error;
  context.print(`${style.bold('Welcome to devstation.')} It needs a model to work with; /model changes it later.\n`);
  // The -y of auto mode is no consent to a download.
  const result = await offerWays({ ...context, flags: {} }, questions);
  if (!result) throw error;
  context.print(result.text());
}
