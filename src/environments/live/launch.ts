// `sandbox start` runs itself again in a process of its own, and waits until that one is ready.
import { spawn } from 'node:child_process';
import { UserError } from '../../host/errors.ts';
import type { LiveSandbox } from './registry.ts';

export type Report = { note: string } | { ready: LiveSandbox } | { error: { code: string; message: string } };

const HOSTING = 'DEVSTATION_SANDBOX_HOST';

/** In the process that holds the sandbox: the way to tell the one that started it. Otherwise undefined. */
export function reporter(): ((report: Report) => Promise<void>) | undefined {
  if (!process.env[HOSTING]) return undefined;
  delete process.env[HOSTING];
  return (report) => new Promise((resolve) => process.send?.(report, () => resolve()));
}

export function launch(say: (text: string) => void, signal: AbortSignal): Promise<LiveSandbox> {
  const child = spawn(process.execPath, process.argv.slice(1), {
    env: { ...process.env, [HOSTING]: '1' },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
    windowsHide: true,
  });
  signal.addEventListener('abort', () => child.kill());
  return new Promise((resolve, reject) => {
    child.on('message', (report: Report) => {
      if ('note' in report) say(report.note);
      else if ('ready' in report) resolve(report.ready);
      else reject(new UserError(report.error.code, report.error.message));
    });
    const lost = (): void =>
      reject(new UserError('sandbox', 'The sandbox ended as it started. Run `devstation doctor`.'));
    child.on('error', reject).on('close', lost);
  });
}
