import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { checkSetting } from '../src/host/settings.ts';
import { EFFORTS, type Effort } from '../src/host/settings-schema.ts';
import type { Model } from '../src/providers/model.ts';
import { inertLine } from '../src/terminal/inert.ts';

async function pickLevel(context: CommandContext, model: Model, own?: Effort): Promise<string | undefined> {
  const inherited = (await context.settings()).effort;
  const choices = [
    { value: 'default', label: 'default', hint: inherited ? `${inherited}, from your settings` : "the model's own" },
    ...(model.efforts ?? EFFORTS).map((value) => ({
      value,
      label: value,
      hint: value === 'none' ? 'no reasoning' : '',
    })),
  ];
  const question = `How hard should ${model.name} think?`;
  return (await context.questions())?.pick(question, choices, { initial: own, signal: context.signal });
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const agent = context.session?.agent;
  if (!agent) return undefined;
  const before = await agent.useModel();
  if (!context.args[0] && before.efforts?.length === 0) {
    return { data: { effort: null, levels: [] }, text: () => `${inertLine(before.name)} has no effort levels.` };
  }
  const typed = context.args[0] ?? (await pickLevel(context, before, agent.conversation.model?.effort));
  if (!typed) return undefined;
  const level = checkSetting('effort', typed, 'The level');
  const { effort = null, efforts: levels = null } = await agent.setEffort(level);
  const inherited = effort
    ? `Effort is back to your default, ${effort}.`
    : "Effort is back to the model's own default.";
  return { data: { effort, levels }, text: () => (level ? `Effort is ${level} for this conversation.` : inherited) };
}
