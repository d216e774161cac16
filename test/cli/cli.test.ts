import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { BIN, createProject } from '../support/project.mjs';

test('version and help print text unless --json is given', async () => {
  const project = await createProject({ git: false });
  for (const word of ['version', '--version', '-v']) expect((await project.cli([word])).stdout).toBe(`${version}\n`);
  expect((await project.cli(['--version', '--json'])).json).toEqual({ version });
  expect((await project.cli(['-h'])).stdout).toMatch(/run \[goal…\] +Do one task/);
  expect((await project.cli(['run', '--help'])).stdout).toContain('--max-steps <n>');
  expect((await project.cli(['help', '--json'])).json.map(({ name }) => name)).toContain('resume');
});

test.each([
  [['sesions'], 'Did you mean `sessions`?'],
  [['plan'], '/plan works inside the session'],
  [['run'], 'Say what to do'],
  [['run', 'hi', '--max-step', '3'], 'Did you mean --max-steps?'],
  [['run', 'hi', '--max-steps', 'lots'], '--max-steps must be a whole number above 0'],
  [['run', 'hi', '--budget', '-1'], '--budget must be a number of dollars above 0'],
  [['run', 'hi', '--model', '-y'], '--model needs a value'],
  [['run', 'hi', '--plan', '-y'], 'Choose one'],
  [['run', 'hi', '-C', 'nowhere'], 'nowhere is not a folder'],
  [['sessions', '--output', 'xml'], 'json or human'],
  [['sessions', 'extra'], 'one argument too many'],
  [['resume'], 'No conversations'],
])('%j is one line of JSON on stderr and exit 1', async (args, message) => {
  const project = await createProject({ git: false });
  const { code, stdout, stderr } = await project.cli(args);
  expect([code, stdout]).toEqual([1, '']);
  expect(JSON.parse(stderr)).toEqual({ error: expect.stringContaining(message), code: expect.any(String) });
  expect(existsSync(project.path('.devstation'))).toBe(false);
});

test('-C works from anywhere, and state goes to the git root', async () => {
  const project = await createProject({ files: { 'sub/a.txt': 'inner\n' } });
  project.server.load([{ tool: 'read', args: { path: 'a.txt' } }, { text: 'Done.' }]);
  await project.cli(['-C', project.path('sub'), 'run', 'Read it'], { cwd: project.home });
  expect(project.results()[0].text).toContain('inner');
});

test('with no model set up it exits 2, names the fix and stores nothing', async () => {
  const unset = { DEVSTATION_PROVIDER: '', DEVSTATION_BASE_URL: '', DEVSTATION_MODEL: '', DEVSTATION_API_KEY: '' };
  const project = await createProject({ env: unset });
  const { code, error } = await project.cli(['run', 'hi']);
  expect([code, error.code]).toEqual([2, 'auth']);
  expect(error.error).toContain('ANTHROPIC_API_KEY');
  expect(existsSync(project.path('.devstation'))).toBe(false);
});

/** Mounts, unlike permissions, also bind root. */
function runWithMount(project, mount) {
  const args = ['--dev-bind', '/', '/', ...mount, '--chdir', project.root, process.execPath, BIN, 'run'];
  return spawnSync('bwrap', args, { env: project.env, encoding: 'utf8', input: 'word '.repeat(100_000) });
}

test.runIf(process.platform === 'linux')('a read-only folder and a full disk each give one clear message', async () => {
  const project = await createProject({ git: false });
  const readOnly = runWithMount(project, ['--ro-bind', project.root, project.root]);
  expect([readOnly.status, JSON.parse(readOnly.stderr).error]).toEqual([
    1,
    expect.stringMatching(/project: the folder is read-only/),
  ]);
  const full = runWithMount(project, ['--size', '65536', '--tmpfs', project.root]);
  expect([full.status, JSON.parse(full.stderr).error]).toEqual([
    1,
    expect.stringMatching(/events\.jsonl.*disk is full/),
  ]);
});
