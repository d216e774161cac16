// `--detach`: the same command in a process of its own, which ends when its turn does.
import type { Agent } from '../agent/agent.ts';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { flagWords } from '../command/flags.ts';
import { UserError } from '../host/errors.ts';

export const DETACHED = 'DEVSTATION_DETACHED';
const NOT_PASSED_ON = ['detach', 'json', 'output', 'directory'];

/** In the detached process: tells the one that started it as soon as `watch` would see the work under way. */
export function announceStart(agent: Agent): void {
  if (!process.env[DETACHED]) return;
  delete process.env[DETACHED];
  // Nobody reads them for long.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const { conversation } = agent;
  const earlier = conversation.turn;
  const stop = agent.subscribe(() => {
    if (conversation.turn === earlier || conversation.approval || conversation.messages.length === 0) return;
    stop();
    process.stdout.write(`${JSON.stringify({ id: conversation.id, state: 'running', pid: process.pid })}\n`);
  });
}

export function failure(stderr: string): UserError {
  const last = stderr.trim().split('\n').at(-1) ?? '';
  if (!last.startsWith('{"error"')) return new UserError('detach', `The detached run did not start. ${last}`.trim());
  const { error, code } = JSON.parse(last) as { error: string; code: string };
  return new UserError(code, error);
}

/** Returns once the turn has begun, so what stops it from beginning is reported here. */
export async function detach(
  { args, flags, workspace, session, signal }: CommandContext,
  name: string,
): Promise<CommandResult> {
  if (flags.tries) throw new UserError('usage', '--tries ends with a comparison, so it cannot run with --detach.');
  const { spawn } = await import('node:child_process');
  const passed = flagWords(Object.fromEntries(Object.entries(flags).filter(([flag]) => !NOT_PASSED_ON.includes(flag))));
  const words = [name, ...passed, '--json', '--', ...args];
  const child = spawn(process.execPath, [process.argv[1] ?? '', ...words], {
    cwd: workspace.cwd,
    env: { ...process.env, [DETACHED]: '1' },
    stdio: [session || process.stdin.isTTY ? 'ignore' : 'inherit', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  const output = { stdout: '', stderr: '' };
  const stop = (): void => void child.kill();
  signal.addEventListener('abort', stop);
  const exitCode = await new Promise<number>((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdout.setEncoding('utf8').on('data', (text) => {
      output.stdout += text;
      if (/^\{"id":"[\w-]+","state":"running".*\n/.test(output.stdout)) resolve(0);
    });
    child.on('error', reject).on('close', (code) => resolve(code ?? 1));
  });
  signal.removeEventListener('abort', stop);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  child.unref();
  if (!output.stdout) throw failure(output.stderr);
  const data = JSON.parse(output.stdout.slice(0, output.stdout.indexOf('\n'))) as { id: string };
  return { data, text: () => (session ? `${data.id} goes on in the background.` : data.id), exitCode };
}
