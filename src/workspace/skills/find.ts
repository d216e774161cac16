import { basename, dirname, relative, sep } from 'node:path';
import { describeError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { createGuard, type Guard, readProse, shownPath } from '../knowledge/guard.ts';
import { type Source, skillFolders } from '../knowledge/places.ts';
import { isMarkdown, isVisibleFolder, walk } from '../knowledge/walk.ts';
import { type Definition, parseSkill, skillName } from './skill.ts';

const MOST_FOLDERS = 2000;
const DEEPEST = 3;

type Candidate = Source & { name: string };

/** `path` is its file as it was found, and `real` is where that leads. */
export type Skill = Candidate & Definition & { real: string; text: string };
/** `shadowed`: nothing is wrong with it, but another skill has its name. */
export type Skipped = Candidate & { cause: string; shadowed?: boolean };
export type Skills = { skills: Skill[]; skipped: Skipped[] };

export const isSkillFile = (path: string): boolean => basename(path).toLowerCase() === 'skill.md';

/** Its folder, or its only file. */
export const extentOf = (path: string): string => (isSkillFile(path) ? dirname(path) : path);

function candidatesIn({ path: top, personal }: Source, skipped: Skipped[]): Candidate[] {
  const found: Candidate[] = [];
  const holdsCommands = basename(top) === 'commands';
  const skip = (path: string, cause: string): void =>
    void skipped.push({ name: skillName(basename(path)), path, personal, cause });
  const firstLevel: string[] = [];

  const missed = walk(top, MOST_FOLDERS, (folder, entries, depth) => {
    const own = depth > 0 && entries.find(({ path }) => isSkillFile(path));
    if (own) {
      found.push({ name: skillName(basename(folder)), path: own.path, personal });
      return [];
    }
    if (depth === 1 && !holdsCommands) firstLevel.push(folder);
    for (const entry of depth === 0 || holdsCommands ? entries : []) {
      const name = skillName(relative(top, entry.path).slice(0, -'.md'.length).replaceAll(sep, ':'));
      if (isMarkdown(entry) && !/^readme\.md$/i.test(entry.name)) found.push({ name, path: entry.path, personal });
      else if (entry.isLink && !entry.isFolder) skip(entry.path, 'the link leads to no folder.');
    }
    return depth < DEEPEST ? entries.filter(isVisibleFolder) : [];
  });

  for (const { path, error } of missed) {
    skip(path, error ? describeError(error).message : `at most ${MOST_FOLDERS} folders of a place are searched.`);
  }
  for (const folder of firstLevel) {
    if (!found.some(({ path }) => path.startsWith(folder + sep))) skip(folder, 'it holds no SKILL.md.');
  }
  return found;
}

/** Every skill by name, and all that looked like one but cannot be used. Never throws for a broken skill. */
export async function findSkills(workspace: Workspace, guard: Guard = createGuard(workspace, [])): Promise<Skills> {
  const skills = new Map<string, Skill>();
  const skipped: Skipped[] = [];
  const places = skillFolders(workspace).filter(({ path }, at, all) => at === all.findIndex((it) => it.path === path));
  for (const candidate of places.flatMap((place) => candidatesIn(place, skipped))) {
    const { name, path, personal } = candidate;
    const real = realPath(workspace.cwd, path);
    const rival = skills.get(name);
    // Installers link one copy into the folder of each assistant.
    if (rival?.real === real) continue;
    if (rival) {
      skipped.push({ ...candidate, shadowed: true, cause: `${shownPath(workspace, rival.path)} has the same name.` });
      continue;
    }
    try {
      // A file that is really named SKILL.md was written to be sent to a model, wherever it lies.
      await guard({ from: path, real, mayLeave: personal || isSkillFile(real) });
      const text = await readProse(real);
      skills.set(name, { ...candidate, ...(await parseSkill(text)), real, text });
    } catch (error) {
      skipped.push({ ...candidate, cause: describeError(error).message });
    }
  }
  return { skills: [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), skipped };
}
