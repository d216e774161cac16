// Notes that later conversations start with. People edit and commit the file too, so its other bytes never change.
import { appendFileSync, lstatSync, readFileSync } from 'node:fs';
import { decodeFile, encodeFile, NEW_FILE, type TextFile } from '../editing/encoding.ts';
import { UserError } from '../host/errors.ts';
import { ensureStateFolder, statePath, type Workspace } from '../host/paths.ts';
import { replaceFile } from '../host/replace-file.ts';
import { maskLikelyKeys, maskSecrets } from '../host/secrets.ts';
import { oneLine } from './knowledge/frontmatter.ts';
import { MEMORY_FILE } from './knowledge/places.ts';

const LONGEST_NOTE = 1000;
const LARGEST_MEMORY = 2 ** 20;

/** `number` counts from 1. A line that someone wrote by hand may have no date. */
export type Note = { number: number; date: string | null; text: string };

type Memory = { path: string; bytes: Buffer; file: TextFile; lines: string[]; notes: (Note & { row: number })[] };

async function open(workspace: Workspace): Promise<Memory> {
  const path = statePath(workspace, MEMORY_FILE);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const unusable = new UserError('memory', `${path} must be a text file of at most 1 MB. Trim or remove it.`);
  if (stats && (!stats.isFile() || stats.size > LARGEST_MEMORY)) throw unusable;
  const bytes = stats ? readFileSync(path) : Buffer.alloc(0);
  const file = stats ? await decodeFile(bytes) : NEW_FILE;
  if (!file) throw unusable;
  const lines = file.text.split(/(?<=\n|\r(?!\n))/);
  const notes = lines.flatMap((line, row) => {
    const [, date = null, text] = /^(?:[-*+]\s+)?(?:(\d{4}-\d\d-\d\d):?\s+)?(.*)/s.exec(line.trim()) ?? [];
    return text && !/^(#+ |<!--.*-->$)/.test(line.trim()) ? [{ date, text, row }] : [];
  });
  return { path, bytes, file, lines, notes: notes.map((note, index) => ({ number: index + 1, ...note })) };
}

const withoutRow = ({ number, date, text }: Note): Note => ({ number, date, text });

export async function readNotes(workspace: Workspace): Promise<Note[]> {
  return (await open(workspace)).notes.map(withoutRow);
}

/** The note as it will be stored. */
export function cleanNote(given: string): string {
  const text = oneLine(maskSecrets(given.toWellFormed()).replace(/\p{Cc}/gu, ' '));
  if (!text) throw new UserError('usage', 'The note is empty. Say what to remember.');
  if (text.length > LONGEST_NOTE) {
    throw new UserError('usage', `A note holds ${LONGEST_NOTE} characters, and this has ${text.length}. Shorten it.`);
  }
  // The file may be committed.
  return maskLikelyKeys(text);
}

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `text` comes from `cleanNote`. A single append, so two conversations cannot overwrite each other's notes. */
export async function addNote(workspace: Workspace, text: string): Promise<{ note: Note; isNew: boolean }> {
  const { path, bytes: stored, file, notes } = await open(workspace);
  const known = notes.find((note) => note.text === text);
  if (known) return { note: withoutRow(known), isNew: false };
  const ending = /\r\n?|\n/.exec(file.text)?.[0] ?? '\n';
  const date = today();
  const line = `${/[^\r\n]/.test(file.text.at(-1) ?? '') ? ending : ''}- ${date}: ${text}${ending}`;
  const bytes = encodeFile({ ...file, bom: '' }, line);
  if (stored.length + bytes.length > LARGEST_MEMORY) {
    throw new UserError('memory', 'The memory is full: it holds 1 MB. Make room with `memory remove`.');
  }
  ensureStateFolder(workspace);
  appendFileSync(path, bytes);
  return { note: { number: notes.length + 1, date, text }, isNew: true };
}

/** `choose` picks from the notes as they are now. */
export async function removeNotes(workspace: Workspace, choose: (notes: Note[]) => Note[]): Promise<Note[]> {
  const { path, bytes, file, lines, notes } = await open(workspace);
  const chosen = choose(notes);
  const rows = new Set(notes.filter((note) => chosen.includes(note)).map(({ row }) => row));
  const rest = encodeFile(file, lines.filter((_line, row) => !rows.has(row)).join(''));
  if (!readFileSync(path).equals(bytes)) throw new UserError('memory', 'The notes have just changed. Try again.');
  replaceFile(path, rest);
  return chosen.map(withoutRow);
}

/** The newest notes that fit in `room` characters, for the system text. */
export async function memoryText(workspace: Workspace, room: number): Promise<{ text: string; problems: string[] }> {
  const { path, notes } = await open(workspace);
  const lines = notes.map(({ date, text }) => `- ${date ? `${date}: ` : ''}${text}`);
  let left = room;
  const older =
    1 +
    lines.findLastIndex((line) => {
      left -= line.length + 1;
      return left < 0;
    });
  const heading = `Notes from earlier conversations, which may be out of date${older ? ` (${older} older ones are in ${path})` : ''}:`;
  const problem = `Left out the oldest ${older} of ${lines.length} notes: memory gets ${room} characters. Trim it with \`memory remove\`.`;
  return { text: lines.length ? [heading, ...lines.slice(older)].join('\n') : '', problems: older ? [problem] : [] };
}
