import { spawn } from 'node:child_process';
import { sep } from 'node:path';
import { UserError } from './errors.ts';
import { childEnvironment } from './secrets.ts';

const MOST_FILES = 200_000;
const NEVER = ['.git', '**/.devstation/{sessions,checkpoints,index,repos,.gitignore}'];
// A user's own configuration could change the output's shape or run a preprocessor.
const ALWAYS = ['--no-config', '--hidden', '--no-require-git', '--no-messages', '--null'];

type Walk = {
  cwd: string;
  /** What ends a record of the output. */
  separator: '\0' | '\n';
  signal?: AbortSignal;
  /** Returns false once it has had enough. */
  onRecord(record: Buffer): boolean;
};

/** Streams ripgrep's output and resolves to its complaint, if it had one. An abort ends it early and quietly. */
export async function ripgrep(args: string[], { cwd, separator, signal, onRecord }: Walk): Promise<string> {
  const { rgPath } = await import('@vscode/ripgrep').catch(() => {
    throw new UserError('install', 'ripgrep is missing. Install devstation again, with its optional dependencies.');
  });
  const child = spawn(rgPath, [...ALWAYS, ...NEVER.map((glob) => `--iglob=!${glob}`), ...args], {
    cwd,
    signal,
    env: childEnvironment(),
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  let complaint = '';
  let wantsMore = true;
  let rest: Buffer = Buffer.alloc(0);
  child.stderr.on('data', (chunk: Buffer) => {
    complaint ||= chunk.toString();
  });
  child.stdout.on('data', (chunk: Buffer) => {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(separator); end >= 0 && wantsMore; end = rest.indexOf(separator)) {
      wantsMore = onRecord(rest.subarray(0, end));
      if (!wantsMore) child.kill();
      rest = rest.subarray(end + 1);
    }
  });
  return new Promise((resolve, reject) => {
    child.on('error', (error) => (signal?.aborted ? resolve('') : reject(error)));
    child.on('close', (code) => resolve(code === 2 ? complaint.trim() : ''));
  });
}

/** A path from ripgrep's output, with forward slashes and no leading `./`. */
export function pathOf(record: Buffer): string {
  return record.toString().replaceAll(sep, '/').replace(/^\.\//, '');
}

/** Up to 200,000 files that no ignore file hides, sorted, from `root` with forward slashes. */
export async function listFiles(root: string, signal?: AbortSignal): Promise<string[]> {
  const files: string[] = [];
  const onRecord = (record: Buffer): boolean => files.push(pathOf(record)) < MOST_FILES;
  await ripgrep(['--files'], { cwd: root, separator: '\0', signal, onRecord });
  return files.sort();
}
