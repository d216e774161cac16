import { existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY } from '../support/project.mjs';
import { pretendPlatform, scheduleProject } from './support.mjs';

test("one entry serves all schedules, and the user's crontab keeps every byte", async () => {
  const project = await scheduleProject();
  const theirs = 'MAILTO=ada\n# caf\xe9\r\n\n5 4 * * * backup # devstation-schedules-00000000\n@daily  last';
  project.write(project.tablePath, Buffer.from(theirs, 'latin1'));
  await project.add();
  await project.schedule(['add', '100% "sure"\n* * * * * reboot', '--name', 'Other', '--cron', '0 7 * * 1-5']);
  const table = project.table('latin1');
  expect(table.slice(0, theirs.length)).toBe(theirs);
  expect(table.slice(theirs.length)).toMatch(/^\n\* \* \* \* \* \S+ \S+ schedule tick \S+ >\/dev\/null 2>&1 # \S+\n$/);

  await project.schedule(['remove', 'job']);
  expect(project.table('latin1')).toBe(table);
  expect((await project.schedule(['remove', 'OTHER'])).json.unregistered).toBe(true);
  expect(project.table('latin1')).toBe(`${theirs}\n`);
});

test('a crontab that cannot be read, or no scheduler, changes and stores nothing', async () => {
  const project = await scheduleProject();
  project.write(project.tablePath, '@daily backup\n');
  project.write(join(project.home, 'trouble'), 'crontabs/ada: fopen: Permission denied');
  expect((await project.add()).error).toMatchObject({
    code: 'scheduler',
    error: expect.stringContaining('Permission'),
  });
  const bare = await project.add(['--at', '9am', '--no-worktree'], { env: { PATH: project.home } });
  expect(bare.error.code).toBe('no-scheduler');
  expect([project.table(), existsSync(project.folder())]).toEqual(['@daily backup\n', false]);
});

test('a key that is only exported is refused at once, and login is the fix', async () => {
  const project = await scheduleProject({ login: false, env: { HTTPS_PROXY: 'http://ada:hunter2@127.0.0.1:9' } });
  const refused = await project.add();
  expect([refused.code, existsSync(project.tablePath)]).toEqual([2, false]);
  const [, fix] = /`devstation (login .*)`/.exec(refused.error.error);
  expect((await project.cli(fix.split(' '), { input: API_KEY })).code).toBe(0);

  expect((await project.add()).json.warnings[0]).toContain('HTTPS_PROXY');
  const path = join(project.folder(), 'schedule.json');
  expect(readFileSync(path, 'utf8')).not.toMatch(new RegExp(`${API_KEY}|hunter2`));
  expect([statSync(path).mode & 0o777, statSync(project.folder()).mode & 0o777]).toEqual([0o600, 0o700]);
});

test('what would stop every run is refused by add', async () => {
  const project = await scheduleProject({ git: false });
  const cases = [
    [[], '--no-worktree'],
    [['--no-worktree', '--budget', '1'], 'price of test-model is unknown'],
    [['--no-worktree', '--agent', './absent'], 'no program'],
    [['--no-worktree', '--env', 'absent'], 'absent'],
    [['--max-steps', 'many'], '--max-steps must be'],
    [['--name', '../up'], 'cannot name'],
    [['--check', `echo ${API_KEY}`], 'one of your keys'],
  ];
  const results = await Promise.all(cases.map(([flags]) => project.add(['--at', '9am', ...flags])));
  expect(results.map(({ error }) => error.error)).toEqual(cases.map(([, text]) => expect.stringContaining(text)));
  expect(existsSync(project.tablePath)).toBe(false);
});

test('a stored schedule may have a BOM, and one with an unknown zone is named and hides no other', async () => {
  const project = await scheduleProject();
  await project.add(['--at', '9am', '--timezone', 'UTC']);
  const text = JSON.stringify(project.stored());
  project.write(`${project.folder()}/schedule.json`, `\ufeff${text}`);
  project.write(`${project.folder('odd')}/schedule.json`, text.replace('UTC', 'Berlin'));
  const { code, stdout, stderr } = await project.schedule(['list', '--output', 'human']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/job +daily/)]);
  expect(stdout + stderr).toContain('odd/schedule.json cannot be read');
});

test('update merges, and a schedule whose folder has gone says so and can move', async () => {
  const project = await scheduleProject();
  const added = await project.add(['--at', '9am', '--days', 'Mon', '-y', '--check', 'true']);
  expect(added.json.flags).toEqual({ yes: true, check: 'true', 'max-steps': '50' });
  expect((await project.add()).error.code).toBe('name-taken');

  const elsewhere = { cwd: project.home };
  const moved = `${project.root}-moved`;
  renameSync(project.root, moved);
  expect((await project.schedule(['run', 'job'], elsewhere)).error.code).toBe('no-workspace');
  expect((await project.schedule(['--output', 'human'], elsewhere)).stdout).toMatch(/error just now.*folder is gone/s);
  expect(existsSync(project.root)).toBe(false);

  const changes = ['Look only', '--at', '5pm', '--plan', '--unset', 'check', '-C', moved];
  const { json } = await project.schedule(['update', 'job', ...changes], elsewhere);
  expect(json).toMatchObject({ goal: 'Look only', folder: moved, timing: { at: '17:00', days: 'mon' } });
  expect(json.flags).toEqual({ plan: true, 'max-steps': '50' });
});

test.each([
  ['darwin', 'utf8', /<string>tick<\/string><string>\S+\/a &#38; 5%<\/string>/],
  ['win32', 'utf16le', /"schedule" "tick" "\S+\/a &#38; 5%"<\/Arguments>/],
])('on %s the entry is registered and removed', async (platform, encoding, entry) => {
  const project = await scheduleProject({ personal: 'a & 5%' });
  await project.add(['--at', '9am', '--no-worktree'], pretendPlatform(platform));
  expect(project.table(encoding)).toMatch(entry);
  await project.schedule(['remove', 'job'], pretendPlatform(platform));
  expect(existsSync(project.tablePath)).toBe(false);
});

test('for the agent, changing a schedule is critical, and refused from inside a script', async () => {
  const project = await scheduleProject();
  for (const command of ['devstation schedule add x --name x --at 9am', 'devstation -C . schedule run x']) {
    expect((await project.cli(['tools', '-y', command])).stdout).toContain('critical');
  }
  expect((await project.add(undefined, { env: { DEVSTATION_JOB_a: '1' } })).error.code).toBe('not-owner');
});
