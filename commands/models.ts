import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { describeError } from '../src/host/errors.ts';
import { NoModel, providerNamed } from '../src/providers/naming.ts';
import type { Provider } from '../src/providers/presets.ts';
import { adopt } from '../src/setup/adopt.ts';
import { askWhichModel, modelsOf, type Situation, situationOf } from '../src/setup/choose-model.ts';
import { offerWays } from '../src/setup/first-run.ts';
import { modelTable } from '../src/setup/model-list.ts';
import { inertLine } from '../src/terminal/inert.ts';

/** One provider that is down hides no other. */
async function list(context: CommandContext, situation: Situation, providers: Provider[]): Promise<CommandResult> {
  if (providers.length === 0) throw new NoModel();
  const answers = await Promise.allSettled(
    providers.map(async (provider) => (await modelsOf(situation, provider)).map((model) => ({ provider, ...model }))),
  );
  const faults = answers.flatMap((answer) => (answer.status === 'rejected' ? [answer.reason] : []));
  if (faults.length === answers.length) throw faults[0];
  for (const fault of faults) context.print(inertLine(describeError(fault).message));
  const models = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  const data = models.map(({ contextWindow = null, price = null, ...model }) => ({ ...model, contextWindow, price }));
  return {
    data,
    text: () => (models.length > 0 ? modelTable(models) : 'There is no model yet. Download or load one.'),
  };
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const provider = context.args[0] ? providerNamed(context.args[0]) : undefined;
  const situation = await situationOf(context);
  const asks = !context.flags.list && !context.json && process.stdout.isTTY;
  const questions = asks ? await context.questions() : undefined;
  if (!questions) return list(context, situation, provider ? [provider] : situation.providers);
  const named = await askWhichModel(situation, questions, provider);
  return named === 'new' ? offerWays(context, questions) : named && adopt(context, named);
}
