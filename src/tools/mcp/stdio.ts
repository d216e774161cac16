// The library's own transport signals only the process that it started, which leaves the real server behind `npx`
// running, and cannot act at all when devstation is killed.
import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { deserializeMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { DEFAULT_INHERITED_ENV_VARS } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { errorCode } from '../../host/errors.ts';
import { childEnvironment, maskSecrets } from '../../host/secrets.ts';
import { deferred, settlesWithin } from '../../host/shell/job.ts';
import { createReaper } from '../../host/shell/reaper.ts';
import type { LocalServer } from '../../workspace/mcp-definition.ts';

/** `ending` says how the process ended, once it has. */
export type StdioTransport = Transport & { ending?: string };

const ALSO_INHERITED = /^(LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;
const LARGEST_MESSAGE = 32 * 2 ** 20;
const STDERR_KEPT = 4000;
const GRACE_MS = { input: 100, signal: 1000 };
const IS_WINDOWS = process.platform === 'win32';
let serial = 0;

function inheritedEnvironment(): Record<string, string> {
  const isPassed = (name: string): boolean =>
    DEFAULT_INHERITED_ENV_VARS.includes(name.toUpperCase()) || ALSO_INHERITED.test(name);
  return Object.fromEntries(Object.entries(childEnvironment()).filter(([name]) => isPassed(name)));
}

/** The line that names the error, since a crash ends in a stack trace. */
function lastWords(stderr: string): string {
  const lines = maskSecrets(stderr)
    .split('\n')
    .filter((line) => line.trim());
  const line = lines.findLast((each) => /^\S*error\S*( \S+)?:/i.test(each)) ?? lines.at(-1);
  return line ? `: ${line.trim().slice(0, 300)}` : '';
}

export function stdioTransport({ command, args, env, cwd = '.' }: LocalServer, root: string): StdioTransport {
  const marker = `DEVSTATION_MCP_${process.pid}_${++serial}`;
  const reaper = createReaper(marker);
  const exited = deferred<void>();
  let child: ChildProcess | undefined;
  let closing: Promise<void> | undefined;
  let unfinished = '';
  let stderr = '';

  function receive(chunk: string): void {
    const [first = '', ...rest] = chunk.split('\n');
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      try {
        transport.onmessage?.(deserializeMessage(line));
      } catch {
        // Many servers log to stdout.
      }
    }
    if (unfinished.length <= LARGEST_MESSAGE) return;
    transport.ending ??= 'it sent a message of over 32 MB';
    child?.stdout?.destroy();
    void transport.close();
  }

  async function stop(): Promise<void> {
    const pid = child?.pid;
    child?.stdin?.end();
    if (pid && !(await settlesWithin(exited.promise, GRACE_MS.input))) {
      if (IS_WINDOWS) spawn(`${process.env.SystemRoot}\\System32\\taskkill.exe`, ['/T', '/F', '/PID', String(pid)]);
      else reaper.signal('TERM', pid, '1');
      await settlesWithin(exited.promise, GRACE_MS.signal);
    }
    await reaper.close();
    transport.onclose?.();
  }

  const transport: StdioTransport = {
    start: () =>
      new Promise((started, failed) => {
        const folder = resolve(root, cwd);
        if (!existsSync(folder)) throw new Error(`its folder ${folder} does not exist`);
        // cross-spawn runs `npx` and other .cmd files on Windows, with the arguments quoted.
        child = spawn(command, args, {
          cwd: folder,
          env: { ...inheritedEnvironment(), ...env, [marker]: '1' },
          detached: !IS_WINDOWS,
          windowsHide: true,
        });
        if (child.pid && !IS_WINDOWS) reaper.watch(child.pid);
        child.on('spawn', started).on('error', (error) => {
          if (errorCode(error) === 'ENOENT') transport.ending = `the command "${command}" was not found`;
          failed(error);
        });
        child.on('exit', () => exited.resolve());
        child.on('close', (code, signal) => {
          transport.ending ??= `it ended with ${signal ?? `exit code ${code}`}${lastWords(stderr)}`;
          void transport.close();
        });
        child.stdin?.on('error', () => {});
        child.stdout?.setEncoding('utf8').on('data', receive);
        child.stderr?.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
      }),
    send: async (message) => void child?.stdin?.write(serializeMessage(message)),
    close: () => (closing ??= stop()),
  };
  return transport;
}
