import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { refuseStartFlags } from '../src/command/agent-options.ts';
import type { Command, CommandContext, CommandResult } from '../src/command/command.ts';
import { findCommand, nearestName } from '../src/command/find.ts';
import { type Parsed, parseLine } from '../src/command/parse.ts';
import { UserError } from '../src/host/errors.ts';
import { findSkills } from '../src/workspace/skills/find.ts';
import { skillToRun } from '../src/workspace/skills/request.ts';
import { skillName } from '../src/workspace/skills/skill.ts';

/** The session hands over all that follows `add` as one text, which is right for a task but not for names and flags. */
function wordsAfterAction({ args: [, ...args], flags, session, commands, workspace }: CommandContext): Parsed {
  const [text = ''] = args;
  if (!session || existsSync(resolve(workspace.cwd, text))) return { args, flags };
  const parsed = parseLine({ ...(findCommand(commands, 'skill') as Command), args: '[word] '.repeat(50) }, text);
  return { args: parsed.args, flags: { ...flags, ...parsed.flags } };
}

async function runSkill(context: CommandContext, name: string, task: string): Promise<CommandResult | undefined> {
  const found = await findSkills(context.workspace);
  if (!skillToRun(context.workspace, found, name)) {
    const nearest = nearestName([...found.skills.map((skill) => skill.name), 'add', 'remove'], name);
    const hint = nearest ? `Did you mean ${nearest}?` : '`skill` lists them.';
    throw new UserError('usage', `There is no skill "${name}". ${hint}`);
  }
  if (context.flags.detach) return (await import('../src/control/detach.ts')).detach(context, 'skill');
  refuseStartFlags(context);
  const text = `/skill ${name} ${task}`.trim();
  if (context.session) return void context.session.send({ text });
  const [{ runHeadless }, { readPipedInput }] = await Promise.all([
    import('../src/cli/headless.ts'),
    import('../src/cli/piped-input.ts'),
  ]);
  const piped = await readPipedInput(false, context.signal);
  if ('late' in piped) return runHeadless(context, { input: { text }, late: piped.late });
  return runHeadless(context, { input: { text, attached: piped.text || undefined } });
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const [name, ...task] = context.args;
  if (!name) return (await import('../src/command/skill-listing.ts')).listSkills(context);
  if (name !== 'add' && name !== 'remove') return runSkill(context, skillName(name), task.join(' '));
  const { addSkills, removeSkill } = await import('../src/command/skill-install.ts');
  const { args, flags } = wordsAfterAction(context);
  return (name === 'add' ? addSkills : removeSkill)({ ...context, flags }, args);
}
