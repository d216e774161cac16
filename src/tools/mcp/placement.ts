// A personal server needs no trust, so it must run no code from whichever project is open.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { personalFolder, type Workspace } from '../../host/paths.ts';
import { findProgram } from '../../host/shell/programs.ts';
import type { Definition, LocalServer } from '../../workspace/mcp-definition.ts';

const PACKAGE_RUNNER =
  /(^|[\\/ ])((npx|pnpx|bunx|npm|pnpm|yarn|uv)(\.cmd|\.exe)?|py(thon[\d.]*)?(\.exe)?( -\w+)* -m) /i;
const DOT_PATH = /^\.\.?([\\/]|$)/;

/** `.` still means the project. */
function inEmptyFolder(server: LocalServer, { root }: Workspace): LocalServer {
  const cwd = join(personalFolder(), 'mcp', 'work');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  return { ...server, cwd, args: server.args.map((arg) => (DOT_PATH.test(arg) ? resolve(root, arg) : arg)) };
}

/** Windows looks for a program in the current folder before the PATH, and so do the .cmd files that it starts. */
function fromPathOnly(server: LocalServer, workspace: Workspace): LocalServer {
  const guarded = { ...server, env: { NoDefaultCurrentDirectoryInExePath: '1', ...server.env } };
  if (/[\\/]/.test(server.command)) return guarded;
  const command = findProgram(server.command, workspace);
  return command ? { ...guarded, command } : inEmptyFolder(guarded, workspace);
}

export function awayFromProject(definition: Definition, workspace: Workspace): Definition {
  if ('url' in definition || definition.cwd) return definition;
  // `npx` and `python -m` prefer the packages and settings of the folder that they start in.
  if (PACKAGE_RUNNER.test([definition.command, ...definition.args].join(' ')))
    return inEmptyFolder(definition, workspace);
  return process.platform === 'win32' ? fromPathOnly(definition, workspace) : definition;
}
