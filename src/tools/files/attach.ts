import type { Workspace } from '../../host/paths.ts';
import type { ToolResult } from '../../journal/events.ts';
import { readTarget } from './read.ts';
import { locate } from './target.ts';

/** A file or folder that the user named with `@`, as `read` gives it, under its name. Throws what `read` would. */
export async function attachFile(
  workspace: Workspace,
  path: string,
  outputLimit = 30_000,
): Promise<Pick<ToolResult, 'text' | 'images' | 'seen'>> {
  const target = locate(workspace, path);
  const { text, images, seen } = await readTarget(workspace, target, { outputLimit });
  return { text: `<file path=${JSON.stringify(target.name)}>\n${text}\n</file>`, images, seen };
}
