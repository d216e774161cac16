import { plural } from '../../terminal/format.ts';
import { createGuard, shownPath } from '../../workspace/knowledge/guard.ts';
import { findSkills } from '../../workspace/skills/find.ts';
import { type Check, ok, warning } from './finding.ts';

export const checkSkills: Check = async ({ workspace, settings }) => {
  const deny = (await settings().catch(() => undefined))?.deny ?? [];
  const { skills, skipped } = await findSkills(workspace, createGuard(workspace, deny));
  const faults = skipped.map(({ path, cause }) =>
    warning(`${shownPath(workspace, path)} is skipped: ${cause}`, 'Correct or remove that file.'),
  );
  return faults.length > 0
    ? faults
    : ok(skills.length > 0 ? `${plural(skills.length, 'skill')}, all readable` : 'None');
};
