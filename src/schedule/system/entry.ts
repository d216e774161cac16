// The one entry that calls `schedule tick` each minute. It holds three paths, and nothing of any schedule.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { UserError } from '../../host/errors.ts';
import { personalFolder, type Workspace } from '../../host/paths.ts';
import { cron } from './cron.ts';
import { launchd } from './launchd.ts';
import type { Scheduler } from './scheduler.ts';
import { taskScheduler } from './task-scheduler.ts';

/** Links that outlive an upgrade of Node, unlike the versioned folder that they lead to. */
const LASTING_NODES = ['/opt/homebrew/bin/node', '/home/linuxbrew/.linuxbrew/bin/node', '/usr/local/bin/node'];

export function systemScheduler(workspace: Workspace): Scheduler {
  const factory = { darwin: launchd, win32: taskScheduler }[process.platform as string] ?? cron;
  const home = createHash('sha256').update(realpathSync(personalFolder())).digest('hex').slice(0, 8);
  return factory(`devstation-schedules-${home}`, workspace);
}

export function tickCommand(): string[] {
  const node = LASTING_NODES.find((path) => existsSync(path) && realpathSync(path) === process.execPath);
  const command = [node ?? process.execPath, realpathSync(process.argv[1] ?? ''), 'schedule', 'tick', personalFolder()];
  const broken = command.find((word) => /[\r\n]/.test(word));
  if (!broken) return command;
  throw new UserError('scheduler', `No scheduler takes a path with a line break. Rename ${JSON.stringify(broken)}.`);
}
