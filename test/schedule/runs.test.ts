import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { pretendTime, scheduleProject } from './support.mjs';

const next = (project) => new Date(project.stored().next).toISOString().slice(0, 16);
const last = async (project) => (await project.schedule(['list', 'job'])).json.last;

test('a due run is a capped conversation in a worktree, with the goal as typed and the stored key', async () => {
  const script = [write('a.txt', 'a'), { text: 'Done.' }];
  const project = await scheduleProject({ script, settings: { price: { input: 2, output: 10 } } });
  const goal = '--say "100%" of \'$(it)\'\n* * * * * `twice` \\';
  const flags = ['--name', 'job', '--at', '1:30', '--timezone', 'America/New_York', '-y', '--budget', '5'];
  await project.schedule(['add', ...flags, '--', goal], pretendTime('2025-11-01T12:00Z'));
  for (const name of ['PROVIDER', 'BASE_URL', 'MODEL', 'API_KEY']) delete project.env[`DEVSTATION_${name}`];

  expect(await project.tick('2025-11-02T05:29Z')).toEqual([]);
  const rivals = await Promise.all([project.tick('2025-11-02T05:30Z'), project.tick('2025-11-02T05:30Z')]);
  expect(rivals.flat()).toEqual(['job']);
  await project.settled('2025-11-02T05:30Z');
  // The clocks have gone back, and it is 1:30 again.
  expect(await project.tick('2025-11-02T06:30Z')).toEqual([]);

  const { id, outcome, costUsd } = await last(project);
  expect([outcome, costUsd > 0, next(project)]).toEqual(['done', true, '2025-11-03T06:30']);
  expect(project.events(id).find(({ type }) => type === 'user.message').text).toBe(goal);
  const [{ path }] = (await project.cli(['sessions'])).json;
  expect([existsSync(join(path, 'a.txt')), existsSync(project.path('a.txt'))]).toEqual([true, false]);
});

test('runs missed in sleep happen once, a pause makes up nothing, and a corrected clock is followed', async () => {
  const project = await scheduleProject();
  await project.add(['--at', '9am', '--timezone', 'UTC', '--no-worktree'], pretendTime('2025-06-01T00:00Z'));
  // Neither a damaged neighbour nor a damaged cache holds it up.
  project.write(join(project.folder('broken'), 'schedule.json'), '{"goal"');
  project.write(project.folder('quiet.json'), '');
  expect(await project.tick('2025-06-09T15:00Z')).toEqual(['job']);
  await project.settled('2025-06-09T15:00Z');
  expect([next(project), project.ids().length]).toEqual(['2025-06-10T09:00', 1]);

  await project.schedule(['pause', 'job']);
  expect(await project.tick('2025-06-12T10:00Z')).toEqual([]);
  await project.schedule(['resume', 'job'], pretendTime('2025-06-12T10:00Z'));
  expect(next(project)).toBe('2025-06-13T09:00');
  expect(await project.tick('2025-01-01T00:00Z')).toEqual([]);
  expect(next(project)).toBe('2025-01-01T09:00');
});

test('a schedule never overlaps itself, even once its runner is killed', async () => {
  let release: (step: object) => void;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const project = await scheduleProject({ script: [() => held] });
  await project.add(['--at', '9am', '--no-worktree']);
  const runner = project.start(['schedule', 'run', 'job']);
  await expect.poll(async () => (await last(project))?.id).toBeDefined();
  expect((await project.schedule(['run', 'job'])).error.code).toBe('overlap');
  runner.child.kill('SIGKILL');
  await runner.done;
  expect((await project.schedule(['run', 'job'])).error.error).toContain('is still running');
  release({ text: 'Done.' });
  await expect.poll(async () => (await last(project)).outcome).toBe('done');
  expect(project.ids()).toHaveLength(1);
});

test('a run that needs an approval holds later ones back until `answer`', async () => {
  const project = await scheduleProject({ script: [write('.mcp.json', '{}'), { text: 'Done.' }] });
  await project.add();
  const { code, json } = await project.schedule(['run', 'job']);
  expect(code).toBe(10);
  expect((await project.schedule(['run', 'job'])).error.error).toContain(`devstation answer ${json.id}`);
  expect((await project.cli(['answer', json.id, 'yes'])).code).toBe(0);
  expect(await last(project)).toMatchObject({ id: json.id, outcome: 'done' });
});

test('the step cap holds, and only a worktree with nothing in it is cleared away', async () => {
  const project = await scheduleProject({ script: [write('a.txt', 'a')] });
  await project.add(['--at', '9am', '-y', '--max-steps', '1']);
  const runs = [];
  for (let count = 0; count < 3; count++) runs.push((await project.schedule(['run', 'job'])).json);
  expect(runs.map(({ outcome }) => outcome)).toEqual(['limit', 'done', 'done']);
  const branches = project.git('branch');
  expect(runs.map(({ branch }) => branches.includes(branch))).toEqual([true, false, true]);
});

test("a run's commands get the variables of --env, and none that were only exported", async () => {
  const project = await scheduleProject({ script: [{ shell: 'echo "[$STAGE/$STRAY]"' }], env: { STRAY: 'shell' } });
  await project.cli(['env', 'create', 'nightly', '--var', 'STAGE=night']);
  await project.add(['--at', '9am', '-y', '--env', 'nightly']);
  const { json } = await project.schedule(['run', 'job']);
  expect(JSON.stringify(project.results(json.id))).toContain('[night/]');
});
