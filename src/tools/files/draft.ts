import { accessSync, constants, lstatSync, readFileSync } from 'node:fs';
import { decodeFile, encodeFile, NEW_FILE, type TextFile } from '../../editing/encoding.ts';
import { lineAt } from '../../editing/hunks.ts';
import { toLf } from '../../editing/line-endings.ts';
import type { Edited } from '../../editing/replace.ts';
import { CLIP_MARK } from '../../host/clip.ts';
import { UserError } from '../../host/errors.ts';
import { SECRET_MASK } from '../../host/secrets.ts';
import { fingerprint } from './seen.ts';
import { inspect, type Target } from './target.ts';

const LARGEST_FILE = 64 * 2 ** 20;
// Matching and diffing cost memory by the line, however short it is.
const MOST_LINES = 5_000_000;
const PAGE_FOOTER = /\n\[(Showing lines \d+-\d+|Outline, by line[;:]|Stored as \S+; edits keep that)/g;

/** `file` is undefined for binary data. */
export type Content = { bytes: Buffer; file?: TextFile };

/** What a call means to make of one file. Content is undefined where there is no file. Nothing is on disk yet. */
export type Draft = Target & {
  before?: Content;
  after?: Content;
  /** Whether the model knows all of `after`. */
  isKnown: boolean;
  /** Where the file lay before this call. */
  movedFrom?: Draft;
  isLink?: boolean;
  note?: string;
};

/** The bytes of a file, or none for a symbolic link, which only a delete or a move leaves unresolved. */
export function bytesOf(target: Target): Buffer | undefined {
  if (isLink(target)) return Buffer.alloc(0);
  const stats = inspect(target);
  if (stats?.isDirectory()) throw new UserError('file', `${target.name} is a folder. Name a file.`);
  if (stats && stats.size > LARGEST_FILE) {
    throw new UserError('file', `${target.name} is over the 64 MB limit for changes. Use a shell command.`);
  }
  return stats && readFileSync(target.path);
}

const isLink = ({ path }: Target): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

export async function openDraft(target: Target, seen: string | undefined): Promise<Draft> {
  const bytes = bytesOf(target);
  if (!bytes) return { ...target, isKnown: true };
  if (isLink(target)) return { ...target, before: { bytes }, after: { bytes }, isKnown: false, isLink: true };
  // A rename would replace a read-only file without complaint.
  accessSync(target.path, constants.W_OK);
  const content = { bytes, file: await decodeFile(bytes) };
  if (bytes.length > MOST_LINES && lineAt(toLf(content.file?.text ?? ''), bytes.length) > MOST_LINES) {
    throw new UserError(
      'file',
      `${target.name} is over the limit of 5 million lines for changes. Use a shell command.`,
    );
  }
  return { ...target, before: content, after: content, isKnown: seen !== undefined && seen === fingerprint(bytes) };
}

/** Changes the draft's text, and keeps its encoding and byte-order mark. */
export function revise(draft: Draft, edit: (text: string) => Edited): void {
  const file = draft.after ? draft.after.file : NEW_FILE;
  if (!file) throw new UserError('file', 'it is not a text file. Use a shell command.');
  const edited = edit(file.text);
  const text = file.bom ? edited.text.replace(/^\ufeff/, '') : edited.text;
  refusePlaceholders(file.text, text);
  draft.after = { bytes: encodeFile(file, text), file: { ...file, text } };
  draft.note = edited.note ?? draft.note;
}

/** Results hold placeholders for what the model may not see. Written back, they would destroy the real thing. */
function refusePlaceholders(before: string, after: string): void {
  const gains = (mark: string | RegExp): boolean => after.split(mark).length > before.split(mark).length;
  if (gains(SECRET_MASK)) {
    throw new UserError('secret', `${SECRET_MASK} stands for a key that you cannot see. Edit around it instead.`);
  }
  if (gains(CLIP_MARK) || gains(PAGE_FOOTER)) {
    throw new UserError('edit', 'the new text holds a [note] from read, which is not part of the file. Leave it out.');
  }
}
