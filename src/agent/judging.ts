import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { parse } from 'node:path';
import { personalFolder } from '../host/paths.ts';
import { realPath } from '../host/real-path.ts';
import { findBash } from '../host/shell/programs.ts';
import type { Mode } from '../journal/events.ts';
import type { Effect, Verdict } from '../policy/effects.ts';
import { judge, type PolicyContext } from '../policy/judge.ts';
import { isGitConfigTrusted } from '../workspace/git-config.ts';
import { skillFolders } from '../workspace/knowledge/places.ts';
import type { Runtime } from './runtime.ts';

export type Circumstances = Pick<Runtime, 'workspace' | 'settings'> & {
  mode: Mode;
  sandboxed: boolean;
  grants: readonly string[];
  /** Folders outside the workspace that may be read unasked. */
  readable?: string[];
  savedHome?: string;
};

/** The pure policy, given the facts of this computer. */
export async function judgeHere(effects: Effect[], circumstances: Circumstances): Promise<Verdict> {
  const { workspace, settings, mode, sandboxed, grants, readable = [] } = circumstances;
  const commands = effects.flatMap((effect) => (effect.kind === 'command' ? [effect.command] : []));
  const runsGit = commands.some((command) => /git/i.test(command));
  const context: PolicyContext = {
    mode,
    root: workspace.root,
    home: realPath(workspace.cwd, homedir()),
    savedHome: circumstances.savedHome,
    personalFolder: realPath(workspace.cwd, personalFolder()),
    sandboxed,
    allow: [...settings.allow, ...grants],
    deny: settings.deny,
    readable,
    gitConfigTrusted: runsGit && (await isGitConfigTrusted(workspace)),
    realPath: (path) => realPath(workspace.cwd, path),
    exists: existsSync,
    lacksBash: commands.length > 0 && !findBash(workspace),
  };
  const verdict = judge(effects, context);
  if (verdict.decision === 'allow' || skillFolders(workspace).length === 0) return verdict;
  // Finding the skills takes time, so it waits until a read outside the workspace is what stands in the way.
  const atBest = judge(effects, { ...context, readable: [parse(context.home).root] });
  if (JSON.stringify(atBest) === JSON.stringify(verdict)) return verdict;
  const { readableSkillPaths } = await import('../workspace/skills/permissions.ts');
  return judge(effects, { ...context, readable: [...readable, ...(await readableSkillPaths(workspace))] });
}
