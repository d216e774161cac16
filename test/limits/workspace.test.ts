// The limits of undo, instructions, skills, memory, the index, environments, worktrees and schedules, from both sides.
import * as fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { attempt } from '../../src/host/attempt.ts';
import { meanwhile, succeeds, turn } from '../checkpoints/support.mjs';
import { projectWithKeychain } from '../environments/support.mjs';
import { DONE, noticesOf, read, saidIn, skill, systemOf } from '../knowledge/support.mjs';
import { pretendTime, scheduleProject } from '../schedule/support.mjs';
import { write } from '../support/calls.mjs';
import { capped, cappedProject, FULL, filesOf, MB, many } from './capped.mjs';

const slow = (name, body) => test.runIf(FULL)(name, { timeout: 600_000 }, body);
const reasonsOf = ({ notRestored }) => Object.fromEntries(notRestored.map(({ path, reason }) => [path, reason]));
const SHORTFALL = 'more than a checkpoint can copy';
const preloading = (path) => ({ NODE_OPTIONS: `${capped().NODE_OPTIONS} --require ${JSON.stringify(path)}` });
const SHORT_HOURS = preloading(fileURLToPath(new URL('short-hours.cjs', import.meta.url)));
const WIDE_WINDOW = { settings: { contextWindow: 1_000_000 } };

/** Names in folders of 1,000. They are links to few files, which is far quicker than making as many. */
function addNames(project, count, text) {
  for (let n = 0; n < count; n++) {
    const folder = `many/${Math.floor(n / 1000)}`;
    if (n % 1000 === 0) project.write(`${folder}/0.txt`, text);
    else fs.linkSync(project.path(`${folder}/0.txt`), project.path(`${folder}/${n % 1000}.txt`));
  }
}

describe('undo', () => {
  test('a file of 16 MB comes back, and a larger one is named', async () => {
    const project = await cappedProject({ fits: 16 * MB, over: 16 * MB + 1 });
    await turn(project, [{ shell: 'rm fits over' }]);
    expect(reasonsOf((await succeeds(project, 'undo', '-y')).json)).toEqual({ over: expect.stringContaining('16 MB') });
    expect(fs.statSync(project.path('fits')).size).toBe(16 * MB);
  });

  test('a snapshot that runs out of time says so, and undo names what it lacks', async () => {
    const project = await cappedProject(filesOf(300, (n) => [`f${n}`, 'x'.repeat(n)]));
    const clock = 'const { now } = Date; let calls = 0; Date.now = () => now() + 50 * calls++;';
    project.write('../clock.cjs', clock);
    project.server.load([{ shell: 'rm f299' }]);
    await project.cli(['run', 'Do the task', '-y'], {
      env: preloading(project.path('../clock.cjs')),
    });
    expect(noticesOf(project)).toContain(SHORTFALL);
    expect(reasonsOf((await succeeds(project, 'undo', '-y')).json)).toEqual({ f299: expect.stringContaining('limit') });
  });

  slow('of 20,001 files the largest is named, and the others come back', async () => {
    const project = await cappedProject({ ...filesOf(20_000, (n) => [`d/${n % 20}/${n}`, 'x']), largest: 'xx' });
    await turn(project, [{ shell: 'rm -r d largest' }]);
    expect(noticesOf(project)).toContain(SHORTFALL);
    const { json } = await succeeds(project, 'undo', '-y');
    expect([json.files.length, reasonsOf(json)]).toEqual([20_000, { largest: expect.stringContaining('limit') }]);
  });

  slow('past 100,000 untracked files and 300,000 names, the source beside them is still covered', async () => {
    const project = await cappedProject({ 'a.txt': 'a', 'many/2-source/b.txt': 'b' });
    addNames(project, 303_000, 'text');
    await turn(project, [{ shell: 'rm a.txt many/2-source/b.txt' }]);
    expect(noticesOf(project)).toContain(SHORTFALL);
    await succeeds(project, 'undo', '-y');
    expect(project.read('a.txt') + project.read('many/2-source/b.txt')).toBe('ab');
  });

  slow('past 300,000 tracked names, what was listed comes back and the rest is named', async () => {
    const project = await cappedProject({ 'a.txt': 'a', 'many/0/deep/b.txt': 'b' }, { git: true });
    addNames(project, 301_000, 'text');
    project.git('add', '-A');
    // A slow clock, so that the count is reached before the time.
    Object.assign(project.env, capped(0.1));
    await turn(project, [{ shell: 'rm -r a.txt many/0/deep' }]);
    expect(noticesOf(project)).toContain(SHORTFALL);
    const { json } = await succeeds(project, 'undo', '-y');
    expect(project.read('a.txt')).toBe('a');
    expect(reasonsOf(json)).toEqual({ 'many/0/deep': expect.stringContaining('limit') });
  });

  slow('of 10,100 folders 10,000 are watched, and changes in the last ones come back', async () => {
    const project = await cappedProject(filesOf(10_100, (n) => [`d/${n}/a`, '']));
    const { child, done } = project.start(['run', 'Do the task', '-y']);
    const info = `/proc/${child.pid}/fdinfo`;
    let watches = 0;
    const count = () => {
      for (const name of fs.readdirSync(info))
        watches += attempt(() => project.read(`${info}/${name}`))?.match(/^inotify/gm)?.length ?? 0;
    };
    project.server.load([{ shell: 'for f in d/99*/a; do echo new > $f; done' }, meanwhile(count, DONE)]);
    expect([(await done).code, Math.round(watches / 100)]).toEqual([0, 100]);
    const { json } = await succeeds(project, 'undo', '-y');
    expect([json.files.length, json.notRestored]).toEqual([111, []]);
  });

  slow('undo replaces a file that has grown to 256 MB, and names a larger one', async () => {
    const project = await cappedProject({ fits: 'old', over: 'old' });
    const mode = (path) => fs.statSync(project.path(path)).mode & 0o111;
    await turn(project, [{ shell: 'chmod 755 fits over' }]);
    fs.truncateSync(project.path('fits'), 256 * MB);
    fs.truncateSync(project.path('over'), 256 * MB + 1);
    expect(reasonsOf((await succeeds(project, 'undo', '-y')).json)).toEqual({ over: 'now larger than 256 MB' });
    expect([mode('fits'), mode('over'), fs.statSync(project.path('fits')).size]).toEqual([0, 0o111, 256 * MB]);
  });

  slow('a .gitignore of 1 MB is obeyed, and a larger one is not read', async () => {
    const ignoring = (folder, bytes) => ({ [`${folder}/.gitignore`]: 'log\n#'.padEnd(bytes), [`${folder}/log`]: '' });
    const project = await cappedProject({ ...ignoring('fits', MB), ...ignoring('over', MB + 1) });
    await turn(project, [{ shell: 'rm fits/log over/log' }]);
    await succeeds(project, 'undo', '-y');
    expect(['fits/log', 'over/log'].filter((path) => fs.existsSync(project.path(path)))).toEqual(['over/log']);
  });

  slow('undo rewinds 100 turns, and refuses 101', async () => {
    const project = await cappedProject();
    project.server.load(many(101, (n) => [write(`f${n}`, 'new'), DONE]).flat());
    await project.cli(['-y'], { input: 'Go on\n'.repeat(101) });
    expect((await project.cli(['undo', '101', '-y', '--rewind'])).error.error).toContain('100 turns');
    expect((await succeeds(project, 'undo', '100', '-y', '--rewind')).json.rewound).toBe(true);
    expect(fs.readdirSync(project.root).sort()).toEqual(['.devstation', 'f0']);
  });

  slow('the store stays under 1 GB, at the cost of the oldest checkpoints', async () => {
    const project = await cappedProject();
    const objects = project.path('.devstation/checkpoints/objects');
    const shell = 'for n in $(seq 12); do head -c 15M /dev/urandom > data$n; done';
    for (let n = 0; n < 7; n++) {
      await turn(project, [{ shell }], { again: n > 0 });
      const sizes = fs.readdirSync(objects).map((name) => fs.statSync(`${objects}/${name}`).size);
      expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1024 * MB);
    }
    const states = (await succeeds(project, 'checkpoints')).json.map(({ state }) => state);
    expect([states[0], states.at(-1)]).toEqual(['saved', 'missing']);
    expect((await succeeds(project, 'undo', '-y')).json.files).toHaveLength(12);
  });
});

describe('instructions, skills and memory', () => {
  test('instructions past 200 files, or past their room, are named', async () => {
    const project = await cappedProject(
      {
        'AGENTS.md': `FITS${'x'.repeat(90_000)}`,
        'CLAUDE.md': `OVER${'x'.repeat(255_000)}`,
        ...filesOf(199, (n) => [`.claude/rules/${1000 + n}.md`, `RULE${n}.`]),
        'sub/AGENTS.md': `LATER${'x'.repeat(39_000)}`,
        'sub/CLAUDE.md': `OVER${'x'.repeat(2000)}`,
      },
      WIDE_WINDOW,
    );
    await project.run([read('sub'), DONE]);
    expect(`${systemOf(project)}${saidIn(project)}`.match(/FITS|OVER|LATER|RULE19[78]/g)).toEqual([
      'FITS',
      'RULE197',
      'LATER',
    ]);
    expect(noticesOf(project)).toMatch(/at most 200 files.*CLAUDE.md .* 100000 char.*sub\/CLAUDE.md .* 40000 char/s);
  });

  test('a skill of 256 kB runs its 30 commands, among 2,000 that are listed within their tokens', async () => {
    const project = await cappedProject(
      {
        ...filesOf(2000, (n) => [`.claude/commands/chore-${n}.md`, `Does chore ${n} with care.`]),
        '.claude/commands/big.md': skill('description: Big', `${'!`echo ran`\n'.repeat(30)}${'$0 '.repeat(85_000)}`),
      },
      WIDE_WINDOW,
    );
    await succeeds(project, 'skill', 'big', 'x', '-y');
    expect(saidIn(project).match(/^ran$/gm)).toHaveLength(30);
    expect(/There are 2001, too many to list.*/s.exec(systemOf(project))[0].length).toBeLessThan(8000);
  });

  test.each([
    ['100 MB', { 'from/over/data': 100e6 }],
    ...(FULL ? [['5,000 files', filesOf(5000, (n) => [`from/over/${n}`, ''])]] : []),
  ])('a skill of over %s is skipped, and one just under it is installed', async (_, files) => {
    const project = await cappedProject({ ...files, 'from/over/SKILL.md': 'Over.', 'from/small/SKILL.md': 'Small.' });
    const { stdout, stderr } = await succeeds(project, 'skill', 'add', 'from', '--output', 'human');
    expect(stdout + stderr).toMatch(
      /Skipped over.*5000 files or 100 MB.*Installed small|Installed small.*Skipped over/s,
    );
    const [first] = Object.keys(files);
    if (first.endsWith('data')) fs.truncateSync(project.path(first), 99e6);
    else fs.rmSync(project.path(first));
    expect((await succeeds(project, 'skill', 'add', 'from', 'over')).json).toMatchObject([{ name: 'over' }]);
  });

  test('a full memory takes no note, can still be trimmed, and sends only the newest', async () => {
    const notes = many(MB / 16, (n) => `- Note ${10_000_000 + n}\n`).join('');
    const project = await cappedProject({ '.devstation/memory.md': notes }, WIDE_WINDOW);
    expect((await project.cli(['memory', 'add', 'One more'])).error.error).toContain('memory is full');
    await succeeds(project, 'memory', 'remove', '1 2');
    await succeeds(project, 'memory', 'add', 'One more');
    await project.run([DONE]);
    const sent = /^- Note.*One more/ms.exec(systemOf(project))[0];
    expect(Math.round(sent.length / 100)).toBe(120);
    expect(noticesOf(project)).toContain('Left out the oldest');
  });
});

describe('the index', () => {
  test('a file of 4 MB is indexed, and a larger one is not', async () => {
    const text = 'needle haystack\n'.repeat(MB / 4);
    const project = await cappedProject({ 'fits.txt': text, 'over.txt': `${text}\n` });
    expect((await succeeds(project, 'index', 'needle')).json.map(({ path }) => path)).toEqual(['fits.txt']);
  });

  slow('of more than 200,000 files, that many are indexed', async () => {
    const project = await cappedProject();
    addNames(project, 201_000, 'needle\n');
    expect((await succeeds(project, 'index')).json.files).toBe(200_000);
    expect((await succeeds(project, 'index', 'needle')).json).toHaveLength(8);
  });
});

describe('environments, worktrees and schedules', () => {
  slow('a dotenv file of 256 kB reaches commands whole', async () => {
    const project = await projectWithKeychain({ env: capped() });
    const others = many(3000, (n) => `KEY_${n}=tok${n}Zr71LmVx93KdQq0w8Hq2\n`).join('');
    project.write('big.env', `LONG=${'Zq7'.repeat(33_333)}\n${others}`);
    await succeeds(project, 'env', 'create', 'big', '--from', 'big.env');
    await project.run([{ shell: 'echo ${#LONG} ${#KEY_2999}' }, DONE], '--env', 'big', '-y');
    expect(project.results()[0].text.trim()).toBe('99999 27');
  });

  slow('an init script is stopped after an hour', async () => {
    const project = await projectWithKeychain();
    await succeeds(project, 'env', 'create', 'slow', '--init', 'echo begun; sleep 600');
    const { stdout, stderr } = await project.cli(['run', 'hi', '--env', 'slow'], { env: SHORT_HOURS });
    expect(stdout + stderr).toMatch(/stopped after 60 minutes.*begun/s);
  });

  slow("a worktree's set-up is stopped after 30 minutes, and the turn goes on", async () => {
    const settings = { worktreeSetup: 'echo begun; sleep 600' };
    const project = await cappedProject({}, { git: true, env: SHORT_HOURS, settings });
    expect((await project.run([DONE], '--worktree')).json.outcome).toBe('done');
    expect(saidIn(project)).toMatch(/begun.*stopped after 30 minutes/s);
  });

  test('the longest goal and interval are taken, a longer interval is not, and a tick starts 8 runs', async () => {
    const project = await scheduleProject({ env: capped() });
    const add = (days) =>
      project.schedule(
        ['add', 'x'.repeat(100_000), '--name', 'job', '--at', '9am', '--every-days', days],
        pretendTime('2030-01-01'),
      );
    expect((await add('3661')).error.error).toContain('from 1 to 3660');
    expect((await add('3660')).code).toBe(0);
    // With its folder gone, a run ends at once.
    const copy = JSON.stringify({ ...project.stored(), folder: project.path('gone') });
    const names = ['job', ...many(8, (n) => `job${n}`)];
    for (const name of names) project.write(`${project.folder(name)}/schedule.json`, copy);
    const ticks = [await project.tick('2030-01-03'), await project.tick('2030-01-03')];
    expect(ticks.map((due) => due.length)).toEqual([8, 1]);
    const isOver = (name) => fs.readdirSync(project.folder(name)).join() === 'last.json,schedule.json';
    await expect.poll(() => names.every(isOver)).toBe(true);
  });
});
