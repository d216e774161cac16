// Slow, since each installs from the registry: the ways that people get devstation, from this checkout's last commit.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createProject, scratchFolder } from '../support/project.mjs';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const FIVE_MINUTES = 300_000;
const SEARCH = [{ tool: 'search', args: { pattern: 'needle' } }, { text: 'Found.' }];

// npm needs this machine's registry settings, but not those of the `npm test` that is running.
const npmEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD)/.test(name)),
);
const exec = (program, args, cwd, env = npmEnvironment) => promisify(execFile)(program, args, { cwd, env });

async function expectToWork(program, args) {
  const project = await createProject({ files: { 'a.txt': 'a needle\n' }, script: SEARCH });
  const { stdout } = await exec(program, [...args, 'run', 'Find it'], project.root, project.env);
  expect(JSON.parse(stdout).answer).toBe('Found.');
  expect(project.results()[0].text).toContain('a needle');
}

test('npm start alone works in a fresh clone, and its tarball installs', { timeout: FIVE_MINUTES }, async () => {
  const scratch = scratchFolder();
  const clone = join(scratch, 'clone');
  await exec('git', ['clone', '-q', CHECKOUT, clone]);
  expect((await exec('npm', ['start', '-s', '--', '--version'], clone)).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  await expectToWork('npm', ['start', '-s', '--prefix', clone, '--']);

  const tarball = (await exec('npm', ['pack', '-s'], clone)).stdout.trim();
  await exec('npm', ['install', '-g', '--prefix', scratch, join(clone, tarball)], scratch);
  await expectToWork(join(scratch, 'bin/devstation'), []);
});

test('it installs from a git URL', { timeout: FIVE_MINUTES }, async () => {
  const scratch = scratchFolder();
  await exec(
    'npm',
    ['install', '-g', '--install-links', '--prefix', scratch, `git+${pathToFileURL(CHECKOUT)}`],
    scratch,
  );
  await expectToWork(join(scratch, 'bin/devstation'), []);
});
