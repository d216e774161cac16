import type { Workspace } from '../../host/paths.ts';
import { splitFrontmatter, valuesOf } from '../knowledge/frontmatter.ts';
import { readProse } from '../knowledge/guard.ts';
import { ruleFolders, type Source } from '../knowledge/places.ts';
import { isMarkdown, isVisibleFolder, walk } from '../knowledge/walk.ts';

const MOST_FOLDERS = 100;

/** A file under `.claude/rules`. With `globs`, it waits until the agent works on a file that matches one. */
type Rule = Source & { globs: string[] };

async function globsOf(path: string): Promise<string[]> {
  const values = await valuesOf(splitFrontmatter(await readProse(path)).fields.get('paths'));
  // A comma inside braces is part of the glob.
  return values.flatMap((value) => value.match(/(?:\{[^{}]*\}|[^,\s])+/g) ?? []);
}

export async function findRules(workspace: Workspace): Promise<Rule[]> {
  const sources: Source[] = [];
  for (const { path: top, personal } of ruleFolders(workspace)) {
    walk(top, MOST_FOLDERS, (_folder, entries) => {
      sources.push(...entries.filter(isMarkdown).map(({ path }) => ({ path, personal })));
      return entries.filter(isVisibleFolder);
    });
  }
  // A file that cannot be read is reported when it is loaded.
  return Promise.all(sources.map(async (source) => ({ ...source, globs: await globsOf(source.path).catch(() => []) })));
}
