// checkpoints/<id>/<turn>.jsonl is written as the turn goes, so a kill loses nothing that was already seen.
// The folder <turn>.open beside it holds the snapshot, and exists until the log is complete.
import { closeSync, futimesSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { tryLock } from '../../host/lock.ts';
import { ensureStateFolder, statePath, type Workspace } from '../../host/paths.ts';
import { parseRecord } from '../records.ts';
import { statOf } from './capture.ts';
import { type Change, ChangeSchema, ContentSchema } from './content.ts';
import { readOwnFile, writeOwnFile } from './store.ts';

const LineSchema = v.variant('type', [
  /** A command starts, or with `files` a file tool, which is given with what its paths hold. */
  v.object({
    type: v.literal('begin'),
    at: v.number(),
    files: v.optional(v.array(v.tuple([v.string(), ContentSchema]))),
  }),
  v.object({ type: v.literal('end'), at: v.number() }),
  /** The agent's, made by a file tool or while a command ran. */
  v.object({ type: v.picklist(['edit', 'command']), ...ChangeSchema.entries }),
  /** The snapshot took in a change that is not the agent's, or is on record already. */
  v.object({ type: v.literal('seen'), path: v.string(), after: ContentSchema }),
]);

export type Line = v.InferOutput<typeof LineSchema>;
export type Recorded = Change & { type: 'edit' | 'command' };
export type TurnRef = { workspace: Workspace; id: string; turn: number };
export type TurnLog = {
  write(line: Line): void;
  /** Puts the lines on disk. Their file's time tells how long a killed turn lived. */
  flush(): void;
  close(): void;
};

export const logPath = ({ workspace, id, turn }: TurnRef): string =>
  join(statePath(workspace, 'checkpoints', id), `${turn}.jsonl`);

export const scratchPath = ({ workspace, id, turn }: TurnRef): string =>
  statePath(workspace, 'checkpoints', id, `${turn}.open`);

export function createScratch(ref: TurnRef): string {
  ensureStateFolder(ref.workspace, 'checkpoints', ref.id);
  removeScratch(ref);
  mkdirSync(scratchPath(ref));
  // Held until the folder goes. It tells a running turn from a killed one.
  tryLock(scratchPath(ref));
  return scratchPath(ref);
}

export const removeScratch = (ref: TurnRef): void => rmSync(scratchPath(ref), { recursive: true, force: true });

export function createLog(ref: TurnRef): TurnLog {
  rmSync(logPath(ref), { force: true });
  const file = openSync(logPath(ref), 'ax', 0o600);
  let unwritten = '';
  return {
    write(line) {
      unwritten += `${JSON.stringify(line)}\n`;
    },
    flush() {
      if (unwritten) writeFileSync(file, unwritten);
      else futimesSync(file, new Date(), new Date());
      unwritten = '';
    },
    close: () => closeSync(file),
  };
}

export const replaceLog = (ref: TurnRef, lines: Line[]): void =>
  writeOwnFile(logPath(ref), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

/** Undefined when there is no log. A line that a kill cut short is left out. */
export function readLog(ref: TurnRef): Line[] | undefined {
  const lines = readOwnFile(logPath(ref))?.toString().split('\n');
  return lines?.flatMap((line) => parseRecord(LineSchema, line) ?? []);
}

export const changesIn = (lines: Line[]): Recorded[] => lines.filter((line) => 'before' in line);

/** The conversation's turns that have a log, or that are still open, in order. */
export function storedTurns(workspace: Workspace, id: string, ending: '.jsonl' | '.open'): number[] {
  const folder = statePath(workspace, 'checkpoints', id);
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  const turns = names.filter((name) => name.endsWith(ending)).map((name) => Number(name.slice(0, -ending.length)));
  return turns.filter(Number.isInteger).sort((a, b) => a - b);
}
