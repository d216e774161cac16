import { dirname } from 'node:path';
import { describeError } from '../../host/errors.ts';
import { isInside, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { type Guard, readProse, shownPath } from '../knowledge/guard.ts';
import type { Source } from '../knowledge/places.ts';
import { importsIn, resolveImport } from './imports.ts';

const MOST_HOPS = 4;
const MOST_FILES = 200;

export type InstructionFile = { name: string; text: string };
/** Each problem is a sentence for the user. */
export type Instructions = { files: InstructionFile[]; problems: string[] };

/** Each source, followed by what it imports. A file comes once, however many links, imports or copies lead to it. */
export async function loadInstructions(workspace: Workspace, sources: Source[], guard: Guard): Promise<Instructions> {
  const files: InstructionFile[] = [];
  const problems: string[] = [];
  const seen = new Set<string>();
  const shown = (path: string): string => shownPath(workspace, path);

  for (const { path, personal } of sources) {
    const queue = [{ from: path, real: realPath(workspace.cwd, path), hops: 0 }];
    for (const { from, real, hops } of queue) {
      if (seen.has(real)) continue;
      const skip = (cause: string): void =>
        void problems.push(
          `Left out ${hops ? `an import of ${shown(real)} in ${shown(from)}` : shown(path)}: ${cause}`,
        );
      if (seen.size === MOST_FILES) {
        skip(`at most ${MOST_FILES} files of instructions are read.`);
        return { files, problems };
      }
      if (hops > MOST_HOPS) {
        skip(`imports go ${MOST_HOPS} files deep.`);
        continue;
      }
      try {
        // A folder above the project is the user's choice, but where its links and imports lead is not.
        await guard({ from, real, mayLeave: personal || (real === path && !isInside(workspace.root, path)) });
        seen.add(real);
        const text = (await readProse(real)).trim();
        const isStub = /^@\S+$/.test(text);
        if (text && !isStub && !files.some((file) => file.text === text)) {
          files.push({ name: shown(hops ? real : path), text });
        }
        for (const word of importsIn(text)) {
          const target = resolveImport(dirname(real), word);
          if (target) queue.push({ from: real, real: target, hops: hops + 1 });
          else if (/\.md\W*$/i.test(word)) problems.push(`${shown(real)} imports ${word}, which does not exist.`);
        }
      } catch (error) {
        skip(describeError(error).message);
      }
    }
  }
  return { files, problems };
}
