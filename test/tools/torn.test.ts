import { linkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { edit, resultsOf } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';

// As on a copy-on-write file system, where overwriting needs room too.
const NO_ROOM = `const fs = require('fs');
const { writeSync } = fs;
fs.writeSync = (file, bytes, offset, length, position) => {
  if (position !== 0) return writeSync(file, bytes, offset, length, position);
  writeSync(file, bytes, 0, 1, 0);
  throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
};`;

test('when a write in place fails half-way, the whole copy is kept and named', async () => {
  const project = await createProject({ files: { 'a.txt': 'old\n', 'no-room.cjs': NO_ROOM } });
  project.env.NODE_OPTIONS = `--require ${project.path('no-room.cjs')}`;
  linkSync(project.path('a.txt'), project.path('b.txt'));
  const [{ text }] = await resultsOf(project, [edit('a.txt', 'old', 'new')]);
  expect(text).toContain('the disk is full');
  expect(project.read(/whole in (\S+\.saved)/.exec(text)[1])).toBe('new\n');
});
