import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { shownPath } from '../knowledge/guard.ts';
import type { Skill, Skills } from './find.ts';
import { skillName } from './skill.ts';

/** `/name task` or `/skill name task`. */
export function parseRequest(text: string): { name: string; task: string } | undefined {
  const [head, name] = /^\/(?:skills?\s+)?([^\s/]+)(?:\s+|$)/i.exec(text) ?? [];
  return head && name ? { name: skillName(name), task: text.slice(head.length).trim() } : undefined;
}

/** Undefined when nothing has that name. Throws the cause when something has, but the user cannot run it. */
export function skillToRun(workspace: Workspace, { skills, skipped }: Skills, name: string): Skill | undefined {
  const skill = skills.find((each) => each.name === name);
  const broken = skipped.find((each) => each.name === name);
  if (!skill && broken) {
    throw new UserError('skill', `The skill ${shownPath(workspace, broken.path)} cannot be used: ${broken.cause}`);
  }
  if (skill && !skill.forUser) {
    throw new UserError('skill', `Only the model can pick the skill ${name}, since it says user-invocable: false.`);
  }
  return skill;
}
