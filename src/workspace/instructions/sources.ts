import { relative } from 'node:path';
import type { Workspace } from '../../host/paths.ts';
import type { TrustItem } from '../../host/trust.ts';
import { withSlashes } from '../../policy/places.ts';
import { matchesPath } from '../../policy/wildcards.ts';
import { collectingGuard } from '../knowledge/guard.ts';
import { instructionsIn, type Source, startingInstructions } from '../knowledge/places.ts';
import { isVisibleFolder, walk } from '../knowledge/walk.ts';
import { loadInstructions } from './load.ts';
import { findRules } from './rules.ts';

const MOST_FOLDERS = 20_000;
const MOST_ALTERNATIVES = 100;

/** What every conversation starts with. The project's own come last, so that they have the last word. */
export async function standingSources(workspace: Workspace): Promise<Source[]> {
  const rules = (await findRules(workspace)).filter(({ globs }) => globs.length === 0);
  return [...startingInstructions(workspace), ...rules].sort((a, b) => Number(b.personal) - Number(a.personal));
}

/** `*.{ts,tsx}` as two globs, for a matcher that a hostile pattern cannot stall. */
function alternatives(glob: string): string[] {
  const globs = [glob];
  for (const each of globs) {
    const [braces, choices] = /\{([^{}]*)\}/.exec(each) ?? [];
    if (!braces || globs.length > MOST_ALTERNATIVES) continue;
    for (const choice of choices?.split(',') ?? []) globs.push(each.replace(braces, () => choice));
  }
  return globs;
}

/** The rules whose `paths` match one of these files. */
export async function rulesFor(workspace: Workspace, paths: string[]): Promise<Source[]> {
  const routes = paths.map((path) => withSlashes(relative(workspace.root, path)));
  const fits = (glob: string): boolean => routes.some((route) => matchesPath(glob.replace(/^\.?\//, ''), route));
  return (await findRules(workspace)).filter(({ globs }) => globs.flatMap(alternatives).some(fits));
}

/** The links and imports that wait for `trust`, those in subfolders too. */
export async function instructionTrustItems(workspace: Workspace): Promise<TrustItem[]> {
  const sources = [...startingInstructions(workspace), ...(await findRules(workspace))];
  walk(workspace.root, MOST_FOLDERS, (folder, entries) => {
    sources.push(...instructionsIn(workspace, folder));
    return entries.filter((entry) => isVisibleFolder(entry) && !entry.isLink);
  });
  const items: TrustItem[] = [];
  await loadInstructions(workspace, sources, collectingGuard(workspace, items));
  return items;
}
