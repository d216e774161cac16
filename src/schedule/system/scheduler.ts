import { spawnSync } from 'node:child_process';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import { childEnvironment } from '../../host/secrets.ts';
import { findProgram } from '../../host/shell/programs.ts';

/** Our one entry in a system's scheduler. Both changes can be repeated safely. */
export type Scheduler = {
  name: string;
  register(command: string[]): void;
  unregister(): void;
  /** A reason to think that the entry will not be called. */
  doubt?(): string | undefined;
};

/** `label` tells our entry from all others, those of another personal folder too. */
export type SchedulerFactory = (label: string, workspace: Workspace) => Scheduler;

type Reply = { ok: boolean; output: Buffer; complaint: string };
type Program = { ask(args: string[], input?: Buffer): Reply; tell(args: string[], input?: Buffer): void };

export function schedulerProgram(name: string, workspace: Workspace, fix: string): Program {
  function ask(args: string[], input?: Buffer): Reply {
    const path = findProgram(name, workspace);
    if (!path) throw new UserError('no-scheduler', `This system has no scheduler: ${name} is not on the PATH. ${fix}.`);
    const env = { ...childEnvironment(), LC_ALL: 'C' };
    const { status, stdout, stderr, error } = spawnSync(path, args, { input, env, timeout: 60_000, windowsHide: true });
    const complaint = String(stderr ?? '').trim() || error?.message || `exit code ${status}`;
    return { ok: status === 0 && !error, output: stdout, complaint };
  }
  function tell(args: string[], input?: Buffer): void {
    const { ok, complaint } = ask(args, input);
    if (!ok) throw new UserError('scheduler', `${name} refused the change (${complaint}). Fix that and try again.`);
  }
  return { ask, tell };
}

export const xmlText = (text: string): string => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
