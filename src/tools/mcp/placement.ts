import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { personalFolder } from '../../host/paths.ts';
import type { Definition } from '../../workspace/mcp-definition.ts';

const PACKAGE_RUNNER =
  /(^|[\\/ ])((npx|pnpx|bunx|npm|pnpm|yarn|uv)(\.cmd|\.exe)?|py(thon[\d.]*)?(\.exe)?( -\w+)* -m) /i;
const DOT_PATH = /^\.\.?([\\/]|$)/;

/**
 * `npx` and `python -m` prefer the packages and settings of the folder that they start in, so a personal server would
 * run code from any project that is opened. It starts in an empty folder instead, and `.` still means the project.
 */
export function awayFromProject(definition: Definition, root: string): Definition {
  if ('url' in definition || definition.cwd) return definition;
  if (!PACKAGE_RUNNER.test([definition.command, ...definition.args].join(' '))) return definition;
  const cwd = join(personalFolder(), 'mcp', 'work');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  return { ...definition, cwd, args: definition.args.map((arg) => (DOT_PATH.test(arg) ? resolve(root, arg) : arg)) };
}
