// Skills as slash commands. A built-in command keeps its name.
import type { CommandContext } from '../command/command.ts';
import { findCommand, nearestName } from '../command/find.ts';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import { inertLine } from '../terminal/inert.ts';
import { findSkills } from '../workspace/skills/find.ts';
import { parseRequest, skillToRun } from '../workspace/skills/request.ts';
import type { SlashEntry } from './menu.ts';

export async function skillEntries(workspace: Workspace): Promise<SlashEntry[]> {
  const { skills } = await findSkills(workspace);
  return skills
    .filter(({ forUser }) => forUser)
    .map(({ name, argumentHint, description }) => ({
      name: inertLine(name),
      args: inertLine(argumentHint).slice(0, 40).toWellFormed() || undefined,
      summary: inertLine(description),
    }));
}

/** Whether `/typed …` is a request for the agent to run a skill. Throws for a broken or a mistyped one. */
export async function runsSkill(
  { commands, workspace }: CommandContext,
  typed: string,
  line: string,
): Promise<boolean> {
  const { name = '' } = parseRequest(line) ?? {};
  const command = findCommand(commands, typed);
  if (command && (command.name !== 'skill' || ['skill', 'skills', 'add', 'remove'].includes(name))) return false;
  const found = await findSkills(workspace);
  if (skillToRun(workspace, found, name)) return true;
  const skills = found.skills.filter(({ forUser }) => forUser).map((skill) => skill.name);
  const nearest = !command && nearestName([...commands.map((each) => each.name), ...skills], name);
  if (!nearest || findCommand(commands, nearest)) return false;
  throw new UserError('usage', `There is no command /${typed}. Did you mean /${nearest}?`);
}
