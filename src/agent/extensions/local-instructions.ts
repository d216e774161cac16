import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { isInside, type Workspace } from '../../host/paths.ts';
import type { Effect } from '../../policy/effects.ts';
import { foldersDown, instructionsIn, ruleFolders } from '../../workspace/knowledge/places.ts';
import type { Extension } from '../extension.ts';
import type { Host } from '../knowledge/sections.ts';

const MOST_WORDS = 40;
/** What lies there was written by others, for their own project. */
const FOREIGN = /[\\/](node_modules|site-packages|vendor|\.[^\\/]+)([\\/]|$)/;

/** Any word of a command that names something in the project counts, as in `cd api` or `cat api/main.go`. */
function pathsOf(effect: Effect): string[] {
  if (effect.kind === 'read' || effect.kind === 'write') return [effect.path];
  if (effect.kind !== 'command') return [];
  const words = effect.command.slice(0, 2000).match(/[^\s"'`;|&<>()=]+/g) ?? [];
  return words
    .slice(0, MOST_WORDS)
    .map((word) => resolve(effect.cwd, word))
    .filter((path) => existsSync(path));
}

function foldersAround({ root, cwd }: Workspace, paths: string[]): string[] {
  const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
  const folders = paths.flatMap((path) => foldersDown(root, isFolder(path) ? path : dirname(path)));
  return [...new Set(folders)].filter((folder) => !isInside(folder, cwd) && !FOREIGN.test(folder.slice(root.length)));
}

/** A skill that the model picks arrives as it is written, with nothing filled in. */
function placeholderHint({ root }: Workspace, [path = '']: string[], content: string): string | undefined {
  if (!/[\\/]skill\.md$/i.test(path) || !/\$\{CLAUDE_|\$ARGUMENTS|\s!`|```!/.test(content)) return undefined;
  const values = `CLAUDE_SKILL_DIR is ${dirname(path)}, CLAUDE_PROJECT_DIR is ${root}, ARGUMENTS is the user's task`;
  return `[In this skill, ${values}, and a command marked with ! stands for its output: run it.]`;
}

/** Hands the model a subfolder's instructions, and the rules for a file, when it works there. A write waits for them. */
export function localInstructions(host: Host): Extension {
  const { workspace, conversation } = host;
  const told = new Set<string>();

  /** Returns the names of the files that apply and that the model has yet to see. */
  async function deliver(effects: Effect[]): Promise<string[]> {
    const paths = effects.flatMap(pathsOf).filter((path) => isInside(workspace.root, path));
    const sources = foldersAround(workspace, paths).flatMap((folder) => instructionsIn(workspace, folder));
    const mayHaveSome = sources.length > 0 || (paths.length > 0 && ruleFolders(workspace).length > 0);
    if (!mayHaveSome) return [];
    return (await import('../knowledge/text.ts')).deliverInstructions(host, sources, paths, told);
  }

  return {
    async beforeTool({ call, prepared: { effects } }) {
      // Another agent's calls, which are never pending, follow the instructions that it reads itself.
      if (!conversation.pending.some((pending) => pending.call.id === call.id)) return;
      const unseen = await deliver(effects.filter(({ kind }) => kind === 'write'));
      if (unseen.length === 0) return;
      const next = 'Read them, then repeat this call, changed as they require.';
      throw new UserError('instructions', `Not run yet: the instructions in ${unseen.join(', ')} apply here. ${next}`);
    },
    async afterTool({ call, prepared: { effects } }, result) {
      await deliver(effects);
      return call.name === 'read' ? placeholderHint(workspace, effects.flatMap(pathsOf), result.text) : undefined;
    },
  };
}
