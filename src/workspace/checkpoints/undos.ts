import { join } from 'node:path';
import * as v from 'valibot';
import { ensureStateFolder, statePath, type Workspace } from '../../host/paths.ts';
import { parseRecord } from '../records.ts';
import { ChangeSchema } from './content.ts';
import { readOwnFile, writeOwnFile } from './store.ts';

const UndoSchema = v.object({
  turns: v.array(v.number()),
  /** From how the files stood to how the undo left them. */
  steps: v.array(ChangeSchema),
  /** Present when the conversation was rewound too: its latest turn at that time. */
  rewoundAt: v.optional(v.number()),
  /** The folder that `keepCopies` made. */
  copies: v.optional(v.string()),
  /** Set before the first file changes and cleared after the last, so a kill in between leaves it set. */
  isUnfinished: v.optional(v.boolean()),
});

export type Undo = v.InferOutput<typeof UndoSchema>;

const FILE = 'undos.json';

/** The undos that have not been redone, oldest first. */
export const readUndos = (workspace: Workspace, id: string): Undo[] =>
  parseRecord(v.array(UndoSchema), readOwnFile(join(statePath(workspace, 'checkpoints', id), FILE))) ?? [];

export function writeUndos(workspace: Workspace, id: string, undos: Undo[]): void {
  writeOwnFile(join(ensureStateFolder(workspace, 'checkpoints', id), FILE), JSON.stringify(undos));
}
