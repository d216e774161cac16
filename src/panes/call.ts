import { execFile } from 'node:child_process';
import { UserError } from '../host/errors.ts';
import { childEnvironment } from '../host/secrets.ts';

export type CallOptions = { input?: string; env?: Record<string, string>; waitsForUser?: boolean };

export const PATIENCE_SECONDS = 10;
const MOST_OUTPUT = 32 * 2 ** 20;

/** Runs a multiplexer's own command, with no shell, and returns its output. */
export function call(name: string, program: string, args: string[], options: CallOptions = {}): Promise<string> {
  const env = { ...childEnvironment(), ...options.env };
  const timeout = options.waitsForUser ? 0 : PATIENCE_SECONDS * 1000;
  return new Promise((resolve, reject) => {
    const settings = { env, timeout, cwd: '/', killSignal: 'SIGKILL', maxBuffer: MOST_OUTPUT } as const;
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause = error.killed
        ? `did not answer within ${PATIENCE_SECONDS} s`
        : `failed: ${stderr.trim().split('\n', 1)[0]?.replace(/\.$/, '') || error.code}`;
      const fix = /no space/.test(stderr)
        ? 'Enlarge the window or close a pane'
        : 'Check that it is running and up to date';
      reject(new UserError('multiplexer', `${name} ${cause}. ${fix}.`));
    });
    child.stdin?.on('error', () => {}).end(options.input);
  });
}
