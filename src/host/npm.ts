import spawn from 'cross-spawn';
import { errorCode, UserError } from './errors.ts';
import { childEnvironment } from './secrets.ts';

/** Runs the user's own npm, and so uses the user's own registry. A failure's message starts with `failed`. */
export async function npm(cwd: string, args: string[], signal: AbortSignal, failed: string): Promise<string> {
  const child = spawn('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd,
    env: childEnvironment(),
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
    killSignal: 'SIGKILL',
  });
  let output = '';
  let said = '';
  child.stdout?.setEncoding('utf8').on('data', (text) => (output += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (said += text));
  child.on('error', (error) => (said = errorCode(error) === 'ENOENT' ? 'npm is not on the PATH' : error.message));
  const code = await new Promise((resolve) => child.on('close', resolve));
  signal.throwIfAborted();
  if (code === 0) return output;
  const lines = said.replace(/^npm (error|ERR!) ?/gm, '').split('\n');
  const cause = /ENOSPC/.test(said)
    ? 'the disk is full'
    : (lines.find((line) => line && !/^(code|errno|syscall) /.test(line)) ?? 'npm failed');
  throw new UserError('npm', `${failed}: ${cause}. Fix that and try again.`);
}
