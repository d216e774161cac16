import { chmodSync, existsSync, linkSync, statSync, symlinkSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { PATIENT, randomSource, rounds } from '../support/seeded.mjs';
import { contentsOf, edit, MANY_FILES, numbered, succeeds, turn } from './support.mjs';

const MISHAP = fileURLToPath(new URL('mishap.cjs', import.meta.url));
const suffering = (mishap) => ({ env: { NODE_OPTIONS: `--require ${JSON.stringify(MISHAP)}`, MISHAP: mishap } });

test.each([
  ['copied', {}],
  ['borrowed', MANY_FILES],
])('a turn killed in the middle of a command can be undone (%s files)', async (_, many) => {
  const project = await createProject({
    files: { ...many, 'a.txt': 'a\n', 'b.txt': 'b\n', 'gone/c.txt': 'c\n', 'mine/d.txt': 'd\n' },
  });
  const before = contentsOf(project.root);
  project.server.load([
    edit('a.txt', 'a', 'agent'),
    { shell: 'echo x >> b.txt; rm gone/c.txt; touch new.txt; sleep 600' },
  ]);
  const { child, done } = project.start(['run', 'Do the task', '-y']);
  await expect.poll(() => existsSync(project.path('new.txt'))).toBe(true);
  child.kill('SIGKILL');
  await done;

  // Changes up to 0.2 s after the last sign of life count as the command's.
  const killedAtTime = Date.now();
  await expect.poll(() => Date.now() - killedAtTime).toBeGreaterThan(250);
  project.write('mine/d.txt', 'after the crash\n');
  await succeeds(project, 'undo', '-y');
  expect(contentsOf(project.root)).toEqual({ ...before, 'mine/d.txt': '644\nafter the crash\n' });
});

/** A turn with every kind of change, and an edit of the user's on top. */
async function afterTurn() {
  const files = { a: numbered(9), grown: numbered(20), shrunk: numbered(40), swap: 's\n', 'private/key': 'k' };
  const project = await createProject({ files });
  for (const name of ['grown', 'shrunk']) linkSync(project.path(name), project.path(`${name}-twin`));
  chmodSync(project.path('private'), 0o700);
  symlinkSync('a', project.path('link'));
  const undo = { ...contentsOf(project.root), a: `644\nmine\n${numbered(9)}` };
  await turn(project, [
    { shell: 'echo agent >> a; seq 90 > grown; seq 9 > shrunk; chmod +x shrunk; ln -sf swap link' },
    { shell: 'rm -r swap private; mkdir swap; touch swap/inner new' },
  ]);
  project.write('a', `mine\n${project.read('a')}`);
  return { project, sides: { undo, redo: contentsOf(project.root) } };
}

const OTHER = { undo: 'redo', redo: 'undo' };

test.each(['kill', 'full'])(
  'after a mishap (%s) at any moment of undo or redo, either one leaves every file on its side',
  PATIENT,
  async (kind) => {
    const { project, sides } = await afterTurn();
    const random = randomSource();
    let [first, cutShort] = ['undo', 0];
    for (let round = 0; round < rounds(6, 200); round++) {
      const mishap = `${kind} ${1 + random(70)}`;
      const { code, stderr } = await project.cli([first, '-y'], suffering(mishap));
      if (code === 1) expect(stderr).toMatch(/disk is full|no space/i);
      cutShort += code === 0 ? 0 : 1;
      const second = random(3) ? first : OTHER[first];
      // The mishap may have come before the first file changed, or after the last.
      const { error } = await project.cli([second, '-y']);
      if (code === 1 && second === first) expect(error, 'a failure leaves something to finish').toBeUndefined();
      const story = `round ${round}: ${first} (${mishap}), then ${second}`;
      expect(error?.code ?? 'nothing-to', story).toMatch(/^nothing-to/);
      expect(contentsOf(project.root), story).toEqual(sides[second]);
      first = OTHER[second];
    }
    expect(cutShort).toBeGreaterThan(0);
    expect(statSync(project.path('grown')).nlink).toBe(2);
  },
);

test.runIf(process.platform === 'linux')(
  'a torn file is finished, or if it has changed, its whole copy is named',
  async () => {
    const { project, sides } = await afterTurn();
    const tear = () => project.cli(['undo', '-y'], suffering(`kill ${project.path('grown')}`));
    await tear();
    expect([sides.undo.grown, sides.redo.grown]).not.toContain(contentsOf(project.root).grown);
    await succeeds(project, 'undo', '-y');
    expect(contentsOf(project.root)).toEqual(sides.undo);

    await succeeds(project, 'redo', '-y');
    await tear();
    project.write('grown', 'mine\n');
    const [, copy] = /is whole in (.*\.saved)/.exec((await project.cli(['undo', '-y'])).error.error);
    expect([project.read('grown'), project.read(copy)]).toEqual(['mine\n', numbered(20)]);
  },
);
