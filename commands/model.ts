import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { listModels } from '../src/providers/resolve.ts';
import { formatTokens } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';

async function pickModel(context: CommandContext, current: string | undefined): Promise<string | undefined> {
  const questions = await context.questions();
  if (!questions) return undefined;
  const choices = (await listModels(await context.settings())).map(({ name, contextWindow, price }) => ({
    value: name,
    label: inertLine(name),
    hint: [contextWindow && formatTokens(contextWindow), price && `$${price.input} in, $${price.output} out`]
      .filter(Boolean)
      .join(' · '),
  }));
  return questions.pick('Which model?', choices, { initial: current, signal: context.signal });
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const agent = context.session?.agent;
  if (!agent) return undefined;
  await agent.useModel(context.args[0] ?? (await pickModel(context, agent.conversation.model?.model)));
  const { model } = agent.conversation;
  return { data: model, text: () => inertLine(`Using ${model?.model} (${model?.provider}).`) };
}
