import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { isInside, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { isTrusted, type TrustItem } from '../../host/trust.ts';
import { collectingGuard, trustName } from '../knowledge/guard.ts';
import { skillFolders } from '../knowledge/places.ts';
import { extentOf, findSkills, type Skill } from './find.ts';

/** Trust is for the whole text, since the text decides what the rules are used for. */
function approvalsItem(workspace: Workspace, { path, personal, text, allowedTools }: Skill): TrustItem | undefined {
  if (personal || allowedTools.length === 0) return undefined;
  const allows = allowedTools.map((rule) => `use ${rule} unasked in a turn where you run this skill`);
  return { source: trustName(workspace, path), content: text, allows };
}

export async function waitsForTrust(workspace: Workspace, skill: Skill): Promise<boolean> {
  const item = approvalsItem(workspace, skill);
  return item !== undefined && !(await isTrusted(workspace, item));
}

export async function skillTrustItems(workspace: Workspace): Promise<TrustItem[]> {
  const links: TrustItem[] = [];
  const { skills } = await findSkills(workspace, collectingGuard(workspace, links));
  return [...links, ...skills.flatMap((skill) => approvalsItem(workspace, skill) ?? [])];
}

/** What the model may read unasked outside the workspace. */
export async function readableSkillPaths(workspace: Workspace): Promise<string[]> {
  const home = realPath(workspace.cwd, homedir());
  const isNarrow = (path: string): boolean => !isInside(path, home) && !isInside(path, workspace.root);
  const places = skillFolders(workspace).flatMap(({ path, personal }) => (personal ? realPath(home, path) : []));
  const extents = (await findSkills(workspace)).skills.map(({ real, personal }) => {
    const extent = extentOf(real);
    // A stray SKILL.md in ~/Downloads must not let a project's link open that folder.
    return isNarrow(extent) && (personal || dirname(extent) !== home) ? extent : real;
  });
  return [...places.filter(isNarrow), ...extents];
}
