import type { Agent } from '../src/agent/agent.ts';
import { installedAgents, isKnownAgent } from '../src/agent/external/programs.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { fullName } from '../src/providers/naming.ts';
import { isProvider } from '../src/providers/presets.ts';
import { askWhichModel, locateModel, situationOf } from '../src/setup/choose-model.ts';
import { offerWays } from '../src/setup/first-run.ts';
import { inertLine } from '../src/terminal/inert.ts';
import type { Choice } from '../src/terminal/questions.ts';
import { style } from '../src/terminal/style.ts';

const AGENT_PREFIX = /^agent:/;

function agentChoices({ workspace }: CommandContext, agent: Agent): Choice<{ agent: string }>[] {
  return installedAgents(workspace).map(({ name, label, ready }) => {
    const hint = ready ? 'an agent, with your login to it' : 'an agent; needs its adapter';
    return { value: { agent: name }, label, hint: name === agent.engine() ? 'in use' : hint };
  });
}

async function handOver(agent: Agent, typed: string): Promise<CommandResult> {
  const { name } = await agent.useEngine(typed);
  const scope = style.dim('It works on this conversation until you pick a model.');
  return { data: agent.conversation.model, text: () => `Using the agent ${inertLine(name)}. ${scope}` };
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const [agent, questions] = [context.session?.agent, await context.questions()];
  if (!agent || !questions) return undefined;
  const [typed] = context.args;
  // `gemini` is a provider first.
  if (typed && (AGENT_PREFIX.test(typed) || (isKnownAgent(typed) && !isProvider(typed)))) {
    return handOver(agent, typed.replace(AGENT_PREFIX, ''));
  }
  const situation = await situationOf(context);
  const named =
    typed === undefined || isProvider(typed)
      ? await askWhichModel(situation, questions, typed, agentChoices(context, agent))
      : await locateModel(situation, typed);
  if (named === 'new') return offerWays(context, questions);
  if (!named) return undefined;
  if ('agent' in named) return handOver(agent, named.agent);

  const { name, provider } = await agent.useModel(fullName(named));
  // A name that no list could confirm is remembered once it has answered.
  const remembers = situation.settings.rememberModel && !('unchecked' in named);
  if (remembers) await (await import('../src/providers/default-model.ts')).saveDefault({ ...named, model: name });
  const scope = remembers ? 'It is your default now.' : '/models changes the default.';
  return { data: agent.conversation.model, text: () => `Using ${inertLine(name)} (${provider}). ${style.dim(scope)}` };
}
