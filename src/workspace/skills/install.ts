import { copyFileSync, lstatSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describeError, UserError } from '../../host/errors.ts';
import { isInside } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { draftBeside } from '../../host/replace-file.ts';
import { splitFrontmatter, valuesOf } from '../knowledge/frontmatter.ts';
import { readProse } from '../knowledge/guard.ts';
import { walk } from '../knowledge/walk.ts';
import { extentOf, isSkillFile } from './find.ts';
import { type Definition, parseSkill, skillName } from './skill.ts';

const MOST_FOLDERS = 5000;
const MOST_FILES = 5000;
const MOST_BYTES = 100e6;

/** `files` go from a real path to a path in the installed folder. */
export type Offer = Definition & { name: string; files: [from: string, to: string][] };

function skillFilesIn(source: string): string[] {
  if (!statSync(source).isDirectory()) return /\.md$/i.test(source) ? [source] : [];
  const found: string[] = [];
  walk(source, MOST_FOLDERS, (_folder, entries) => {
    const own = entries.find(({ path }) => isSkillFile(path));
    if (own) found.push(own.path);
    return own ? [] : entries.filter(({ isFolder, isLink }) => isFolder && !isLink);
  });
  return found;
}

/** Links are copied as files. One that leaves `bound` is left out, because a personal skill is read unasked. */
function filesOf(file: string, bound: string, problems: string[]): Offer['files'] {
  if (!isSkillFile(file)) return [[file, 'SKILL.md']];
  const files: Offer['files'] = [];
  let bytes = 0;
  const missed = walk(dirname(file), MOST_FOLDERS, (_folder, entries) =>
    entries.filter(({ path, isFolder }) => {
      const real = realPath(bound, path);
      const stats = isInside(bound, real) ? statSync(real, { throwIfNoEntry: false }) : undefined;
      if (stats?.isFile()) {
        files.push([real, relative(dirname(file), path)]);
        bytes += stats.size;
      } else if (!stats) problems.push(`Left out ${relative(bound, path)}: the link leads out of the source.`);
      return isFolder && stats;
    }),
  );
  const [failed] = missed;
  if (failed?.error) throw failed.error;
  if (failed) throw new UserError('skill', `it holds more than ${MOST_FOLDERS} folders.`);
  if (files.length > MOST_FILES || bytes > MOST_BYTES) {
    throw new UserError('skill', `it holds more than ${MOST_FILES} files or ${MOST_BYTES / 1e6} MB.`);
  }
  return files;
}

/** The skills in a folder, or the one in a Markdown file. Of two with one name, the shallower counts. */
export async function offersIn(source: string, bound: string): Promise<{ offers: Offer[]; problems: string[] }> {
  const offers: Offer[] = [];
  const problems: string[] = [];
  for (const file of skillFilesIn(source)) {
    try {
      if (!isInside(bound, realPath(bound, file))) throw new UserError('skill', 'the link leads out of the source.');
      const text = await readProse(file);
      // The top folder is named after a repository or a download, so the skill's own word counts there.
      const [own = ''] = dirname(file) === bound ? await valuesOf(splitFrontmatter(text).fields.get('name')) : [];
      const name = skillName(/^\w[\w-]{0,63}$/.test(own) ? own : basename(extentOf(file)).replace(/^\.+|\.md$/gi, ''));
      if (offers.some((offer) => offer.name === name)) continue;
      offers.push({ ...(await parseSkill(text)), name, files: filesOf(file, bound, problems) });
    } catch (error) {
      problems.push(`Skipped ${relative(bound, file)}: ${describeError(error).message}`);
    }
  }
  return { offers, problems };
}

/** What stands in `place` under a skill's name. */
export function installedAs(place: string, name: string): string | undefined {
  return [join(place, name), join(place, `${name}.md`)].find((path) => lstatSync(path, { throwIfNoEntry: false }));
}

/** The skill appears whole or not at all. */
export function install({ name, files }: Offer, place: string): string {
  const target = join(place, name);
  const draft = draftBeside(target);
  try {
    for (const [from, to] of files) {
      mkdirSync(dirname(join(draft, to)), { recursive: true });
      copyFileSync(from, join(draft, to));
    }
    renameSync(draft, target);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return target;
}
