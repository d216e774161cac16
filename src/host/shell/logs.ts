import { appendFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ensureStateFolder, type Workspace } from '../paths.ts';

export type Log = {
  number: number;
  /** From the folder where commands start. */
  path: string;
  /** False once a write has failed, as on a full disk. That must not fail the command. */
  intact: boolean;
  bytes: number;
  append(text: string): void;
  /** Starts the file again, and keeps what it held as NAME.old. */
  rotate(): void;
};

export type Logs = { open(): Log };

export const LOG_MEGABYTES = 8;
const FOLDER_BYTES = 64 * 2 ** 20;

export function createLogs(workspace: Workspace, conversationId: string): Logs {
  let number = 0;
  return {
    open() {
      let file = '';
      const attempt = (write: () => void): void => {
        try {
          if (log.intact) write();
        } catch {
          log.intact = false;
        }
      };
      const log: Log = {
        number: ++number,
        path: '',
        intact: true,
        bytes: 0,
        append(text) {
          log.bytes += Buffer.byteLength(text);
          attempt(() => appendFileSync(file, text, { mode: 0o600 }));
        },
        rotate() {
          log.bytes = 0;
          attempt(() => renameSync(file, `${file}.old`));
        },
      };
      attempt(() => {
        const folder = ensureStateFolder(workspace, 'sessions', conversationId, 'output');
        number = log.number = Math.max(number, makeRoom(folder) + 1);
        file = join(folder, `${number}.log`);
        writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
        log.path = relative(workspace.cwd, file);
      });
      return log;
    },
  };
}

/** Deletes the logs that were written to longest ago, past the folder's cap. Returns the highest number used. */
function makeRoom(folder: string): number {
  const logs = readdirSync(folder).map((name) => ({ name, stats: statSync(join(folder, name)) }));
  let bytes = LOG_MEGABYTES * 2 ** 20;
  for (const { name, stats } of logs.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    bytes += stats.size;
    if (bytes > FOLDER_BYTES) rmSync(join(folder, name));
  }
  return logs.reduce((highest, { name }) => Math.max(highest, Number.parseInt(name, 10) || 0), 0);
}
