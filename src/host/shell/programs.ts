import { existsSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside, type Workspace } from '../paths.ts';
import { childEnvironment } from '../secrets.ts';

/** For our own helpers. The user's PATH may lead into the workspace, where a sandboxed command can plant a program. */
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin';

export function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

/** Searches the user's PATH, but never the workspace. */
export function findProgram(name: string, { root }: Workspace): string | undefined {
  const folders = pathFolders().filter((folder) => !isInside(root, folder) || SYSTEM_PATH.split(':').includes(folder));
  // npm puts a shell script with no ending beside each .cmd, and Windows cannot start that.
  const endings = process.platform === 'win32' && !/\.(exe|cmd|bat)$/i.test(name) ? ['.exe', '.cmd', '.bat'] : [''];
  return folders
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find((path) => existsSync(path));
}

export function findBash(workspace: Workspace): string | undefined {
  if (process.platform !== 'win32') return existsSync('/bin/bash') ? '/bin/bash' : findProgram('bash', workspace);
  // The bash.exe on a Windows PATH is usually WSL's, which sees other files and programs.
  const git = findProgram('git.exe', workspace);
  const installs = git ? [dirname(dirname(git)), dirname(dirname(dirname(git)))] : [];
  installs.push(join(process.env.ProgramFiles ?? 'C:\\Program Files', 'Git'));
  return installs.map((folder) => join(folder, 'bin', 'bash.exe')).find((path) => existsSync(path));
}

/** Git Bash would take `2>nul` literally and create a file that Windows can hardly delete. */
export function withoutNulFiles(command: string): string {
  const quotedOrRedirect = /'[^']*'|"(?:\\.|[^"\\])*"|(>\s*)nul(?=$|[\s;&|)])/gi;
  return command.replace(quotedOrRedirect, (match, redirect?: string) => (redirect ? `${redirect}/dev/null` : match));
}

/** Nobody can answer a command, so whatever would wait for a person ends at once. */
export function commandEnvironment(): Record<string, string> {
  return {
    ...childEnvironment(),
    TERM: 'dumb',
    PAGER: 'cat',
    GIT_PAGER: 'cat',
    MANPAGER: 'cat',
    EDITOR: 'false',
    VISUAL: 'false',
    // Keeps the message that git proposes, so that a merge or `rebase --continue` completes.
    GIT_EDITOR: 'true',
    GIT_SEQUENCE_EDITOR: 'true',
    GIT_TERMINAL_PROMPT: '0',
    // Python would otherwise hold a server's log back until it exits.
    PYTHONUNBUFFERED: '1',
  };
}
