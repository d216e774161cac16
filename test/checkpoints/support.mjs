import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** Every name, byte, link and permission in a folder, less the state of git and devstation. */
export function contentsOf(root, folder = '', skipped = []) {
  const contents = {};
  for (const name of readdirSync(join(root, folder)).sort()) {
    if (['.git', '.devstation', ...skipped].includes(name)) continue;
    const path = join(folder, name);
    const stats = lstatSync(join(root, path));
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) contents[path] = `link ${readlinkSync(join(root, path))}`;
    else if (stats.isDirectory()) Object.assign(contents, { [path]: `folder ${mode}` }, contentsOf(root, path));
    else contents[path] = `${mode}\n${stats.isFile() ? readFileSync(join(root, path), 'latin1') : 'special'}`;
  }
  return contents;
}

/** Enough files that a snapshot borrows them from git instead of copying them. */
export const MANY_FILES = Object.fromEntries(
  Array.from({ length: 501 }, (_, n) => [`many/${n % 3}/file${n}.txt`, `file ${n}\n`]),
);

export const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');

export const edit = (path, old_string, new_string) => ({
  calls: [
    { tool: 'read', args: { path } },
    { tool: 'edit', args: { path, old_string, new_string } },
  ],
});

/** Runs one turn in auto mode, as a new conversation or `again` in the latest, and expects each call to succeed. */
export async function turn(project, script, { again = false, flags = [] } = {}) {
  project.server.load(script);
  const id = again ? [(await project.cli(['sessions'])).json[0].id] : [];
  const { code, json, stderr } = await project.cli([again ? 'resume' : 'run', ...id, 'Do the task', '-y', ...flags]);
  expect(code, stderr).toBe(0);
  expect(project.results(json.id).filter(({ isError, command }) => isError || command?.exitCode)).toEqual([]);
  return json;
}

export async function succeeds(project, ...args) {
  const result = await project.cli(args);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

/** A step of the script that is the user's: it acts while the model thinks, then lets `next` through. */
export const meanwhile = (act, next) => () => {
  act();
  return next;
};
