// The init script runs once for all projects, so it gets a sandbox of its own, in which no project is writable.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../host/errors.ts';
import { tryLock } from '../host/lock.ts';
import type { Workspace } from '../host/paths.ts';
import { realPath } from '../host/real-path.ts';
import { bashWord } from '../host/sandbox/supervisor.ts';
import { removeTree } from '../host/shell/scratch.ts';
import type { Shell } from '../host/shell.ts';
import { environmentPath, readEnvironment } from './store.ts';

export type InitHost = { shellIn(workspace: Workspace): Shell; say(text: string): void; signal: AbortSignal };

const MOST_MINUTES = 60;
const OUTPUT_LIMIT = 3000;
const WAIT_MS = 100;

/** Beside the home folder, where no command can forge it. */
const receiptPath = (name: string): string => environmentPath(name, 'init-done');

export function isInitDue(name: string, script: string): boolean {
  return script !== '' && !(existsSync(receiptPath(name)) && readFileSync(receiptPath(name), 'utf8') === script);
}

async function waitForTurn(name: string, { say, signal }: InitHost): Promise<() => void> {
  for (let attempts = 0; ; attempts++) {
    const lock = tryLock(environmentPath(name));
    if ('release' in lock) return lock.release;
    if (attempts === 5) say(`Waiting for process ${lock.holder} to finish the init script of environment ${name}.`);
    await sleep(WAIT_MS * (1 + Math.random()), undefined, { signal });
  }
}

async function runScript(name: string, script: string, { shellIn, signal }: InitHost): Promise<void> {
  const root = realPath('/', environmentPath(name, 'init'));
  removeTree(root);
  mkdirSync(root, { mode: 0o700 });
  const file = join(root, 'script');
  writeFileSync(file, `${script}\n`, { flag: 'wx', mode: 0o700 });
  const shell = shellIn({ root, cwd: root, state: join(root, '.devstation') });
  try {
    const sandbox = await shell.sandbox('auto');
    if (!sandbox.active)
      throw new UserError('sandbox', `The init script needs the sandbox, but ${sandbox.reason}. ${sandbox.fix}`);
    const command = `cd && ${script.startsWith('#!') ? '' : '"$BASH" -e -o pipefail '}${bashWord(file)}`;
    const limits = { timeoutSeconds: MOST_MINUTES * 60, outputLimit: OUTPUT_LIMIT };
    const { exitCode, output } = await shell.run(command, { mode: 'auto', needs: [], signal, ...limits });
    if (exitCode === 0) return;
    const stopped = signal.aborted ? 'was interrupted' : `was stopped after ${MOST_MINUTES} minutes`;
    const ending = exitCode === null ? stopped : `failed with exit code ${exitCode}`;
    const fix = `It runs again at the next use. To change it: devstation env update ${name} --init <file>`;
    throw new UserError(
      'init',
      [`The init script of environment ${name} ${ending}.`, output.trim(), fix].filter(Boolean).join('\n'),
    );
  } finally {
    await shell.close();
  }
}

/** Runs the script unless it has succeeded as it is now. Whoever comes meanwhile waits for it. */
export async function initialise(name: string, host: InitHost): Promise<void> {
  const release = await waitForTurn(name, host);
  try {
    const { init } = await readEnvironment(name);
    if (!isInitDue(name, init)) return;
    host.say(`Running the init script of environment ${name}.`);
    // A script that fails halfway has undone the one before.
    rmSync(receiptPath(name), { force: true });
    await runScript(name, init, host);
    writeFileSync(receiptPath(name), init, { mode: 0o600 });
  } finally {
    release();
  }
}
