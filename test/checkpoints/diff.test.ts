import { randomBytes } from 'node:crypto';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { contentsOf, numbered, succeeds, turn } from './support.mjs';

test('git apply takes the patch in both directions, for every kind of file', async () => {
  const files = {
    'crlf.txt': '\ufeffone\r\ntwo',
    'latin1.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'image.bin': Buffer.concat([Buffer.from([0]), randomBytes(500)]),
    'run.sh': 'x\n',
    'both.sh': 'x\n',
    'gone.txt': '-- dashes\n',
    'was empty': '',
    'é "odd"\tname': 'x\n',
    'with space.txt': 'x\n',
    'to-link': 'x\n',
  };
  const project = await createProject({ files });
  symlinkSync('run.sh', project.path('link'));
  const copy = join(project.root, '../copy');
  cpSync(project.root, copy, { recursive: true, verbatimSymlinks: true });
  const before = contentsOf(copy);
  await turn(project, [
    {
      shell: 'for f in crlf.txt latin1.txt image.bin both.sh *name with*; do printf more >> "$f"; done; chmod +x *.sh',
    },
    {
      shell:
        'rm gone.txt was*; ln -sf both.sh link; ln -sf run.sh to-link; mkdir new; touch new/empty; cp image.bin new/',
    },
  ]);

  project.write('../patch', (await succeeds(project, 'diff')).stdout);
  project.git('-C', copy, 'apply', '../patch');
  expect(contentsOf(copy)).toEqual(contentsOf(project.root));
  project.git('-C', copy, 'apply', '-R', '../patch');
  expect(contentsOf(copy)).toEqual(before);
});

test("it holds the agent's changes only, for the conversation or its last turns", async () => {
  const project = await createProject({ files: { 'a.txt': numbered(9) } });
  await turn(project, [{ shell: 'echo first >> a.txt' }]);
  project.write('a.txt', `mine\n${project.read('a.txt')}`);
  project.write('mine.txt', 'mine\n');
  await turn(project, [{ shell: 'echo second >> a.txt' }], { again: true });
  const changedLines = async (...args) => (await succeeds(project, 'diff', ...args)).stdout.match(/^[+-]\w+/gm);

  expect(await changedLines()).toEqual(['+first', '+second']);
  expect(await changedLines('1')).toEqual(['+second']);
  expect((await succeeds(project, 'diff', '--json')).json.files).toEqual([
    { path: 'a.txt', change: 'modified', added: 2, removed: 0 },
  ]);
  await succeeds(project, 'undo', '2', '-y');
  expect((await succeeds(project, 'diff')).stdout).toBe('');
});
