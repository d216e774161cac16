import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { errorCode, UserError } from './errors.ts';
import { childEnvironment } from './secrets.ts';

export type GitOptions = {
  input?: string | Buffer;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Lets the repository's hooks run. */
  hooks?: boolean;
};

/** git ran and refused. */
export class GitFailure extends UserError {
  readonly complaint: string;
  readonly output: string;

  constructor(command: string | undefined, complaint: string, output: string) {
    super('git', `git ${command} failed: ${complaint}`);
    this.complaint = complaint;
    this.output = output;
  }
}

const NO_PROGRAMS = ['-c', 'core.fsmonitor=', '--no-pager'];
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];
// Set when devstation runs inside a git hook or alias, where they would point at another repository.
const INHERITED = /^GIT_(?!CONFIG_|ATTR_|EXEC_PATH$|AUTHOR_|COMMITTER_|SSH|SSL_|ASKPASS$|LFS_)/;
const LONGEST_COMPLAINT = 2000;

/**
 * Runs git in `folder` and returns its output. Hooks, the file monitor and every transport are off.
 * Filters have no such switch, so a command that reads working files needs a config that is ours or trusted.
 */
export function git(folder: string, args: string[], { input, env, signal, hooks }: GitOptions = {}): Promise<Buffer> {
  const child = spawn('git', ['-C', folder, ...NO_PROGRAMS, ...(hooks ? [] : NO_HOOKS), ...args], {
    // Windows, and a PATH with `.` in it, would find a program named git in the project.
    cwd: dirname(process.execPath),
    env: {
      ...Object.fromEntries(Object.entries(childEnvironment()).filter(([name]) => !INHERITED.test(name))),
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      // Callers tell failures apart by their wording.
      LANGUAGE: 'en',
      ...env,
    },
    signal,
    windowsHide: true,
  });
  const output: Buffer[] = [];
  let complaint = '';
  child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
  child.stderr.setEncoding('utf8').on('data', (text) => (complaint = (complaint + text).slice(-LONGEST_COMPLAINT)));
  // The exit code tells why git stopped reading.
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve, reject) => {
    child.on('error', (error) =>
      reject(
        errorCode(error) === 'ENOENT' ? new UserError('no-git', 'git is not installed. Install it first.') : error,
      ),
    );
    child.on('close', (code) => {
      if (code === 0) return resolve(Buffer.concat(output));
      const command = args.find((word) => /^[a-z][a-z-]+$/.test(word));
      const cause = complaint.replace(/^hint:.*\n?|^(fatal|error): /gm, '').trim();
      reject(new GitFailure(command, cause, Buffer.concat(output).toString()));
    });
  });
}

export const gitText = async (...call: Parameters<typeof git>): Promise<string> =>
  (await git(...call)).toString().trimEnd();

/** The entries of output that was asked for with `-z`. */
export const gitList = async (...call: Parameters<typeof git>): Promise<string[]> =>
  (await git(...call)).toString().split('\0').slice(0, -1);

/** For questions that git answers with its exit code: undefined is no. */
export function askGit(...call: Parameters<typeof git>): Promise<string | undefined> {
  return gitText(...call).catch((error) => (error instanceof GitFailure ? undefined : Promise.reject(error)));
}

export const commitOf = (folder: string, ref: string): Promise<string | undefined> =>
  askGit(folder, ['rev-parse', '--verify', '-q', `${ref}^{commit}`]);

export const isAncestor = async (folder: string, older: string, newer: string): Promise<boolean> =>
  (await askGit(folder, ['merge-base', '--is-ancestor', older, newer])) !== undefined;

export const currentBranch = async (folder: string): Promise<string | undefined> =>
  (await askGit(folder, ['symbolic-ref', '-q', 'HEAD']))?.replace('refs/heads/', '');
