import { readdirSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { attempt } from '../../host/attempt.ts';

type Entry = { name: string; path: string; isFolder: boolean; isLink: boolean };

const leadsToFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) === true;

/** Sorted by name, without what tools keep for themselves. A link to a folder counts as a folder. */
function entriesOf(folder: string): Entry[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== '.git' && name !== 'node_modules')
    .map((entry) => {
      const path = folder + sep + entry.name;
      const isLink = entry.isSymbolicLink();
      return { name: entry.name, path, isLink, isFolder: isLink ? leadsToFolder(path) : entry.isDirectory() };
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/**
 * Calls `visit` for `top` and for the folders that it returns, shallowest first. Links can form a circle, so it
 * stops after `most` folders. Returns the folders that it did not list, with the error if there was one.
 */
export function walk(
  top: string,
  most: number,
  visit: (folder: string, entries: Entry[], depth: number) => Entry[],
): { path: string; error?: unknown }[] {
  const queue = [{ path: top, depth: 0 }];
  const missed: { path: string; error?: unknown }[] = [];
  for (const [index, { path, depth }] of queue.entries()) {
    if (index === most) return [...missed, { path }];
    try {
      for (const next of visit(path, entriesOf(path), depth)) queue.push({ path: next.path, depth: depth + 1 });
    } catch (error) {
      missed.push({ path, error });
    }
  }
  return missed;
}

export const isMarkdown = ({ name, isFolder }: Entry): boolean => !isFolder && /^[^.].*\.md$/i.test(name);

export const isVisibleFolder = ({ name, isFolder }: Entry): boolean => isFolder && !name.startsWith('.');
