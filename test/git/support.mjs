import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';

export const FILES = { 'a.txt': 'one\n', 'b.txt': 'two\n', '.gitignore': '*.log\ndeps/\n' };

export const repository = (options) => createProject({ files: FILES, ...options });

export function worktreeOf(project, id) {
  const root = join(project.home, '.devstation/worktrees', id);
  return {
    id,
    root,
    branch: `devstation/${id}`,
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    write: (name, text) => project.write(join(root, name), text),
    git: (...args) => project.git('-C', root, ...args),
  };
}

/** A finished worktree conversation that wrote these new files, or by default changed a.txt. */
export async function converse(project, files) {
  const steps = files
    ? [{ calls: Object.entries(files).map((file) => write(...file)) }]
    : overwrite('a.txt', 'agent\n');
  const result = await project.run([...steps, { text: 'Done.' }], '--worktree');
  expect(result.code, result.stderr).toBe(0);
  return worktreeOf(project, result.json.id);
}

export const overwrite = (path, text) => [{ tool: 'read', args: { path } }, write(path, text)];

export function commit(place, files, message = 'Change') {
  for (const [path, text] of Object.entries(files)) place.write(path, text);
  place.git('add', ...Object.keys(files));
  place.git('commit', '-qm', message);
}

export function script(project, path, body) {
  project.write(path, `#!/bin/sh\n${body}\n`);
  chmodSync(project.path(path), 0o755);
}

/** All that a user could lose in a checkout. */
export const stateOf = ({ git }) =>
  [git('rev-parse', 'HEAD'), git('status', '--short', '--branch'), git('diff'), git('diff', '--cached')].join('');
