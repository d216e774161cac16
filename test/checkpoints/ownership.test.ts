// The user saves files while the agent works.
import { existsSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedAgent } from '../acp/support.mjs';
import { createProject } from '../support/project.mjs';
import { MANY_FILES, numbered, succeeds, turn } from './support.mjs';

const logOf = (project) => project.read(`.devstation/checkpoints/${project.ids()[0]}/1.jsonl`);

async function passes(ms) {
  const start = Date.now();
  await expect.poll(() => Date.now() - start).toBeGreaterThan(ms);
}

// Busy and talkative like a test run, it writes a file of its own whenever it is told to.
const TEST_RUN = `const fs = require('fs');
  fs.writeFileSync('started', '');
  setInterval(() => {
    process.stdout.write('.');
    if (fs.existsSync('append')) fs.appendFileSync('log.txt', 'x'), fs.rmSync('append');
    if (fs.existsSync('rewrite')) fs.writeFileSync('snapshot.txt', 'new\\n'.repeat(500)), fs.rmSync('rewrite');
    if (fs.existsSync('move')) fs.renameSync('old.txt', 'moved.txt'), fs.rmSync('move');
    if (fs.existsSync('stop')) process.exit();
  }, 10);`;

// What every user but root meets.
const HIDE_COUNTERS = `const fs = require('fs'), { readFileSync } = fs;
  const isHidden = (path) => /^.proc.*io$/.test(path) && readFileSync(path.replace(/io$/, 'comm')).includes('supervisor');
  fs.readFileSync = (path, ...rest) => readFileSync(isHidden(path) ? '/' : path, ...rest);`;

test.runIf(process.platform === 'linux').each([
  ['copied', {}],
  ['borrowed', MANY_FILES],
])("a save that a sandboxed command cannot have written is the user's (%s files)", async (_, many) => {
  const long = numbered(300);
  const theirs = { 'log.txt': long, 'snapshot.txt': long, 'old.txt': long };
  const project = await createProject({ files: { ...many, ...theirs, 'run.cjs': TEST_RUN, a: long, b: long } });
  project.write('hide.cjs', HIDE_COUNTERS);
  project.env.NODE_OPTIONS = `--require ${project.path('hide.cjs')}`;
  const working = turn(project, [{ shell: 'node run.cjs' }]);
  await expect.poll(() => logOf(project)).toContain('"started"');
  await passes(400);
  const seenTimes = (path) => logOf(project).split(`"path":"${path}"`).length - 1;
  async function step(path, act) {
    const before = seenTimes(path);
    act();
    await expect.poll(() => seenTimes(path)).toBeGreaterThan(before);
  }
  // As editors save: again and again in place, through a temporary file, and under a new name.
  for (const line of ['first', 'second']) await step('a', () => project.write('a', `${line}\n${long}`));
  await step('b', () => {
    project.write('../b', `mine\n${long}`);
    renameSync(project.path('../b'), project.path('b'));
  });
  await step('new', () => project.write('new', long));
  await step('log.txt', () => project.write('append', ''));
  await step('moved.txt', () => project.write('move', ''));
  await step('snapshot.txt', () => project.write('rewrite', ''));
  project.write('stop', '');
  await working;

  await succeeds(project, 'undo', '-y');
  expect(['a', 'b', 'new'].map((path) => project.read(path))).toEqual([`second\n${long}`, `mine\n${long}`, long]);
  expect(Object.keys(theirs).map((path) => project.read(path))).toEqual([long, long, long]);
  expect(existsSync(project.path('moved.txt'))).toBe(false);
});

test("a save that passes for a command's can be had back after later turns, and without the store", async () => {
  const project = await createProject({ files: { 'src/a.txt': 'old\n' } });
  const command = 'touch started; until [ -e stop ]; do sleep 0.02; done; rm started stop';
  const working = turn(project, [{ shell: command }], { flags: ['--no-sandbox'] });
  await expect.poll(() => existsSync(project.path('started'))).toBe(true);
  project.write('src/a.txt', 'mine\n');
  project.write('stop', '');
  await working;

  const { stdout } = await succeeds(project, 'undo', '-y', '--output', 'human');
  expect(stdout).toMatch(/restore +src\/a.txt +changed while a command ran/);
  await turn(project, [{ shell: 'echo later > src/a.txt' }], { again: true });
  expect((await project.cli(['redo', '-y'])).error.code).toBe('conflict');
  rmSync(project.path('.devstation'), { recursive: true });
  const [, copies] = /there are copies in\n(.*)/.exec(stdout);
  expect(readFileSync(join(copies, 'src/a.txt'), 'utf8')).toBe('mine\n');
});

test('those copies are kept for 30 days', async () => {
  const project = await createProject({ files: { a: 'old' } });
  const [young, old] = [29, 31].map((days) => {
    const folder = join(project.home, '.devstation/undone', `${days}`);
    const then = new Date(Date.now() - days * 86_400_000);
    project.write(join(folder, 'a'), 'mine');
    utimesSync(folder, then, then);
    return folder;
  });
  await turn(project, [{ shell: 'echo new > a' }]);
  await succeeds(project, 'undo', '-y');
  expect([existsSync(young), existsSync(old)]).toEqual([true, false]);
});

test("what changes outside another agent's reported calls is the user's", async () => {
  const project = await createProject({ files: { edited: 'old', built: 'old', early: 'old', between: 'old' } });
  const report = (toolCallId, status, more) => ({
    update: { sessionUpdate: 'tool_call', toolCallId, title: 'A call', status, ...more },
  });
  const gate = (name) => ({ until: join(project.home, name) });
  const agent = scriptedAgent(project, [
    [
      report('1', 'in_progress', { kind: 'edit', locations: [{ path: project.path('edited') }] }),
      { write: ['edited', 'agent'] },
      gate('one'),
      report('1', 'completed'),
      report('2', 'in_progress', { kind: 'read' }),
      gate('two'),
      report('2', 'completed'),
      { write: ['built', 'agent'] },
      report('3', 'completed', { kind: 'execute' }),
    ],
  ]);
  const working = project.cli(['run', 'Do the task', '--agent', agent.command]);
  await expect.poll(() => project.read('edited')).toBe('agent');
  project.write('early', 'mine');
  project.write(gate('one').until, '');
  await expect.poll(() => project.results().length).toBe(1);
  project.write('between', 'mine');
  await passes(1100);
  project.write(gate('two').until, '');
  expect((await working).json.files.map(({ path }) => path)).toEqual(['built', 'edited']);
  expect(project.events().findLast(({ type }) => type === 'notice').text).toContain('in between, early.');

  await succeeds(project, 'undo', '-y');
  const texts = ['edited', 'built', 'early', 'between'].map((path) => project.read(path));
  expect(texts).toEqual(['old', 'old', 'mine', 'mine']);
});
