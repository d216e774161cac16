import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { errorCode, UserError } from './errors.ts';
import { childEnvironment } from './secrets.ts';

export type GitOptions = { input?: string; env?: Record<string, string>; signal?: AbortSignal };

const NO_PROGRAMS = ['-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null', '--no-pager'];
// Set when devstation runs inside a git hook or alias, where they would point at another repository.
const INHERITED = /^GIT_(?!CONFIG_|ATTR_|EXEC_PATH$)/;

/**
 * Runs git in `folder` and returns its output. Hooks, the file monitor and every transport are off.
 * Filters have no such switch, so a command that reads working files needs a GIT_DIR whose config is ours.
 */
export function git(folder: string, args: string[], { input, env, signal }: GitOptions = {}): Promise<Buffer> {
  const child = spawn('git', ['-C', folder, ...NO_PROGRAMS, ...args], {
    // Windows, and a PATH with `.` in it, would find a program named git in the project.
    cwd: dirname(process.execPath),
    env: {
      ...Object.fromEntries(Object.entries(childEnvironment()).filter(([name]) => !INHERITED.test(name))),
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_OPTIONAL_LOCKS: '0',
      ...env,
    },
    signal,
    windowsHide: true,
  });
  const output: Buffer[] = [];
  let complaint = '';
  child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => (complaint ||= chunk.toString().trim()));
  // The exit code tells why git stopped reading.
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve, reject) => {
    child.on('error', (error) =>
      reject(errorCode(error) === 'ENOENT' ? new UserError('git', 'git is not installed.') : error),
    );
    child.on('close', (code) =>
      code === 0 ? resolve(Buffer.concat(output)) : reject(new UserError('git', `git ${args[0]} failed: ${complaint}`)),
    );
  });
}
