import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { fullName } from '../src/providers/naming.ts';
import { isProvider } from '../src/providers/presets.ts';
import { askWhichModel, locateModel, situationOf } from '../src/setup/choose-model.ts';
import { offerWays } from '../src/setup/first-run.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const [agent, questions] = [context.session?.agent, await context.questions()];
  if (!agent || !questions) return undefined;
  const [typed] = context.args;
  const situation = await situationOf(context);
  const named =
    typed === undefined || isProvider(typed)
      ? await askWhichModel(situation, questions, typed)
      : await locateModel(situation, typed);
  if (named === 'new') return offerWays(context, questions);
  if (!named) return undefined;

  const { name, provider } = await agent.useModel(fullName(named));
  // A name that no list could confirm is remembered once it has answered.
  const remembers = situation.settings.rememberModel && !('unchecked' in named);
  if (remembers) await (await import('../src/providers/default-model.ts')).saveDefault({ ...named, model: name });
  const scope = remembers ? 'It is your default now.' : '/models changes the default.';
  return { data: agent.conversation.model, text: () => `Using ${inertLine(name)} (${provider}). ${style.dim(scope)}` };
}
