// The mode, limits and folder that a conversation last ran with, for whoever continues it from elsewhere. They are
// kept in the personal folder, because a journal could come with a clone and so must grant nothing.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Flags } from '../command/command.ts';
import { UserError } from '../host/errors.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { personalFolder, type Workspace } from '../host/paths.ts';
import type { Conversation } from '../journal/conversation.ts';

/** `folder` is relative to the workspace root. `grants` are the rules that `always` answers added. */
type Terms = { auto: boolean; flags: Flags; folder: string; grants: string[] };

const KEPT_FLAGS = ['budget', 'max-steps', 'check', 'no-sandbox', 'effort', 'env'];
const USUAL: Terms = { auto: false, flags: {}, folder: '', grants: [] };

/** The time tells apart conversations of different workspaces that share an id. */
const pathOf = ({ id, createdAt }: Pick<Conversation, 'id' | 'createdAt'>): string =>
  join(personalFolder(), 'terms', `${id}-${Date.parse(createdAt)}.json`);

export function forgetTerms(conversation: Pick<Conversation, 'id' | 'createdAt'>): void {
  rmSync(pathOf(conversation), { force: true });
}

/** Returns a function that saves the terms of the moment, if they have changed. */
export function termsSaver(
  { root, cwd, state }: Workspace,
  conversation: Readonly<Conversation>,
  allFlags: Flags,
  grants: string[],
): () => void {
  const flags = Object.fromEntries(KEPT_FLAGS.map((name) => [name, allFlags[name]]));
  let saved: string | undefined;
  return () => {
    const terms: Terms = { auto: conversation.mode === 'auto', flags, folder: relative(root, cwd), grants };
    const text = JSON.stringify(terms);
    if (text === saved) return;
    try {
      if (text === JSON.stringify(USUAL)) forgetTerms(conversation);
      else writeJsonFile(pathOf(conversation), { state, ...terms });
      saved = text;
    } catch {
      // A read-only home folder must not stop the work.
    }
  };
}

/** A fork has the original's files, so it needs the environment that masks their secrets. It is granted nothing else. */
export function inheritTerms(
  workspace: Workspace,
  original: Readonly<Conversation>,
  fork: Readonly<Conversation>,
): void {
  const { flags, folder } = readTerms(workspace, original);
  const terms: Terms = { ...USUAL, folder, flags: { ...flags, 'no-sandbox': undefined } };
  if (JSON.stringify(terms) !== JSON.stringify(USUAL))
    writeJsonFile(pathOf(fork), { state: workspace.state, ...terms });
}

export function readTerms(workspace: Workspace, conversation: Readonly<Conversation>): Terms {
  const path = pathOf(conversation);
  if (!existsSync(path)) return USUAL;
  try {
    const { state, auto, flags, folder, grants } = JSON.parse(readFileSync(path, 'utf8')) as Terms & { state: string };
    // A copy of the project, or one that has moved, keeps only what restricts it.
    const limits = { budget: flags.budget, 'max-steps': flags['max-steps'] };
    if (state !== workspace.state) return { ...USUAL, folder, flags: limits };
    return { auto: auto && conversation.mode === 'auto', flags, folder, grants };
  } catch {
    throw new UserError(
      'damaged',
      `${path} is damaged, so this run's limits are unknown. Remove it to go on without them.`,
    );
  }
}
