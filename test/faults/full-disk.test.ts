import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, createProject } from '../support/project.mjs';
import { PATIENT, randomSource, rounds } from '../support/seeded.mjs';

const RUNS = rounds(3, 100);
const STEPS = 12;
const contentOf = (n) => `version ${n}\n`.repeat(500 + 100 * n);

// The project moves to a small disk with $3 kB left, where a run fills it. Space is then freed for `resume`.
const ON_A_SMALL_DISK = `
  cp -a ../project/. . && { cat /dev/zero > .git/filler; truncate -s "-$3K" .git/filler; } 2>/dev/null
  "$1" "$2" run Count -y > ../first.out 2> ../first.err; echo $? > ../first.code
  cp whole.txt ../whole.then; rm .git/filler
  "$1" "$2" resume "go on" -y > ../second.out || "$1" "$2" run Count -y > ../second.out
  cp -a . ../project`;

function work() {
  let n = 0;
  return () => {
    if (++n > STEPS) return { text: 'Done.' };
    const write = { tool: 'write', args: { path: 'whole.txt', content: contentOf(n) } };
    return {
      calls: [{ tool: 'read', args: { path: 'whole.txt', limit: 1 } }, write, { shell: `echo ${n} >> ../log` }],
    };
  };
}

async function fillAndResume(spareKb) {
  const project = await createProject({
    files: { 'whole.txt': contentOf(0), '../disk/.keep': '', '../log': '' },
    settings: { sandbox: false },
  });
  project.server.load(Array(STEPS + 10).fill(work()));
  const disk = project.path('../disk');
  const mount = ['--dev-bind', '/', '/', '--size', String(2 ** 21), '--tmpfs', disk, '--chdir', disk];
  const script = ['sh', '-c', ON_A_SMALL_DISK, 'sh', process.execPath, BIN, String(spareKb)];
  await promisify(execFile)('bwrap', [...mount, ...script], { env: project.env });
  return project;
}

test.runIf(process.platform === 'linux')(
  `a disk that fills at ${RUNS} random moments gives one clear error, damages no file, and the work resumes`,
  PATIENT,
  async () => {
    const random = randomSource();
    for (let run = 0; run < RUNS; run++) {
      const project = await fillAndResume(random(200));
      expect(project.read('../first.code')).toBe('1\n');
      expect(JSON.parse(project.read('../first.err')).error).toContain('the disk is full');
      const then = project.read('../whole.then');
      expect(then).toBe(contentOf(Number(/\d+/.exec(then)[0])));

      expect(JSON.parse(project.read('../second.out')).outcome).toBe('done');
      const log = project.read('../log').split('\n');
      expect(log).toEqual([...new Set(log)]);
      expect(readdirSync(project.root).sort()).toEqual(['.devstation', '.git', 'whole.txt']);
      expect(project.server.refusals).toEqual([]);
    }
  },
);
