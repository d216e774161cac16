// For looking around a project, where what cannot be read is passed over.
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { attempt } from './attempt.ts';

export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Empty unless it is a readable file of at most 1 MB, which is also git's limit for a pointer. */
export function smallFile(path: string): string {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return (stats?.isFile() && stats.size <= 2 ** 20 && attempt(() => readFileSync(path, 'utf8'))) || '';
}
