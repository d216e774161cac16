// The agent's own shell, kept alive for `sandbox exec`.
import { mkdirSync, rmdirSync } from 'node:fs';
import { runInit } from '../agent/environment.ts';
import { guardedShell } from '../agent/guarded-shell.ts';
import { judgeHere } from '../agent/judging.ts';
import type { Report } from '../environments/live/launch.ts';
import { type LiveSandbox, liveFolder } from '../environments/live/registry.ts';
import { type Host, serve } from '../environments/live/server.ts';
import { openEnvironment } from '../environments/open.ts';
import { attempt } from '../host/attempt.ts';
import { UserError } from '../host/errors.ts';
import { tryLock } from '../host/lock.ts';
import { statePath } from '../host/paths.ts';
import type { CommandContext } from './command.ts';

function claim(name: string): () => void {
  mkdirSync(liveFolder(name), { recursive: true, mode: 0o700 });
  const lock = tryLock(liveFolder(name));
  if ('release' in lock) return lock.release;
  throw new UserError('exists', `Sandbox ${name} is running already. Use it, stop it, or start one with another name.`);
}

export async function hostSandbox(
  context: CommandContext,
  facts: LiveSandbox,
  report: (report: Report) => unknown,
): Promise<void> {
  const { workspace, signal } = context;
  const { name, mode, env } = facts;
  const settings = await context.settings();
  const environment = env ? await openEnvironment(env, workspace) : undefined;
  const id = `.sandbox-${name}`;
  const shell = guardedShell(workspace, id, true, environment);
  const needsOf: Host['needsOf'] = async (command, cwd) =>
    (
      await judgeHere([{ kind: 'command', command, cwd }], {
        workspace,
        settings,
        mode,
        sandboxed: true,
        savedHome: environment?.home,
        grants: [],
      })
    ).needs;
  let release: (() => void) | undefined;
  try {
    release = claim(name);
    const sandbox = await shell.sandbox(mode);
    if (!sandbox.active)
      throw new UserError('sandbox', `There is no sandbox because ${sandbox.reason}. ${sandbox.fix}`);
    if (environment) await runInit(environment, { say: (note) => report({ note }), signal });
    await serve({
      facts,
      shell,
      masked: environment?.masked ?? [],
      needsOf,
      signal,
      onReady: () => report({ ready: facts }),
    });
  } finally {
    await shell.close();
    // It stays if it holds files that were set aside.
    if (release) attempt(() => rmdirSync(statePath(workspace, 'sessions', id)));
    environment?.close();
    release?.();
  }
}
