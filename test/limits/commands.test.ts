// The rows of docs/limits.md on commands, on masking and on the settings files.
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SECRET_MASK } from '../../src/host/secrets.ts';
import { uniqueSleep } from '../shell/support.mjs';
import { resultsOf } from '../support/calls.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { CRASH, capped, cappedProject, FULL, MB, many, nested } from './capped.mjs';

const call = (command, args) => ({ tool: 'shell', args: { command, ...args } });
const PATIENT = { idleTimeout: 1_000_000 };
const textsOf = async (project, commands, ...flags) =>
  (
    await resultsOf(
      project,
      commands.map((command) => call(command)),
      ...flags,
    )
  ).map(({ text }) => text);

test.each([[[]], [['-y', '--no-sandbox']]])(
  'a command of 100 kB runs, and one byte more is refused %j',
  async (flags) => {
    const counting = (bytes) => `echo ${'é'.repeat(49_000)}${'x'.repeat(bytes - 98_013)} | wc -c`;
    const texts = await textsOf(await cappedProject(), [counting(100_000), counting(100_001)], ...flags);
    expect(texts).toEqual(['99988', expect.stringContaining('over 100 kB')]);
  },
);

test('16 levels and 2,000 words run; more is refused even in auto mode', async () => {
  const words = (count) => `echo ${many(count, (n) => `w${n}`).join(' ')} | wc -w`;
  const within = [`${'eval '.repeat(16)}echo deep`, words(2000)];
  const past = [
    `${'eval '.repeat(17)}true`,
    `${'env '.repeat(20_000)}true`,
    `${'$('.repeat(30_000)}${')'.repeat(30_000)}`,
    `echo ${'{a,b}'.repeat(40)}`,
    `a=xx;${'a=$a$a;'.repeat(60)}echo $a`,
    'a;'.repeat(49_000),
  ];
  expect(await textsOf(await cappedProject(), [...within, ...past], '-y')).toEqual([
    'deep',
    '2000',
    ...past.map(() => expect.stringMatching(/^Refused: /)),
  ]);
});

test.runIf(FULL).each([
  [undefined, 120, 60],
  [1e9, 3600, 600],
])('with the timeout %s a command is ended after %d s, and its output kept', async (timeout, seconds, speed) => {
  const { sleep, count } = uniqueSleep();
  const project = await cappedProject({}, { speed, settings: PATIENT });
  const [{ text }] = await resultsOf(project, [call(`echo begun; ${sleep}`, { timeout })], '-y', '--no-sandbox');
  expect(text).toMatch(new RegExp(`^begun\\n\\[Stopped after ${seconds} s`));
  await expect.poll(count).toBe(0);
});

test.runIf(FULL)("the user's own command is ended after a day", async () => {
  const { sleep, count } = uniqueSleep();
  const project = await cappedProject({}, { speed: 20_000 });
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  terminal.send(`!echo begun; ${sleep}`);
  await expect.poll(count).toBe(1);
  const ended = () => project.events().find(({ type }) => type === 'user.command');
  await expect.poll(ended, { timeout: 20_000 }).toMatchObject({ exitCode: null, output: 'begun\n' });
});

test.runIf(FULL)('logs stop at 8 MB each and 64 MB together, and a background log starts again', async () => {
  const project = await cappedProject({ '.env': 'TOKEN=some-long-secret' });
  const flood = (n) => `yes ${n} some-long-secret | head -c 30000000`;
  const wait = 'until grep -qs Ended .devstation/sessions/*/output/11.log; do sleep 0.1; done';
  const texts = await textsOf(project, [...many(10, flood), `(sleep 1; ${flood(10)}) &`, wait]);
  expect(texts[9]).toContain('The first 8 MB of the output');
  const folder = project.path(`.devstation/sessions/${project.ids()[0]}/output`);
  const sizes = readdirSync(folder).map((name) => statSync(`${folder}/${name}`).size / MB);
  expect(readdirSync(folder)).toContain('11.log.old');
  expect(readdirSync(folder)).not.toContain('1.log');
  expect(Math.max(...sizes)).toBeLessThan(8.2);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(64 + 8.2);
});

test('nested repositories are protected to 4 levels and in the first 500 folders', async () => {
  const repositories = ['a/b/c/d', 'a/b/c/d/e'];
  const project = await cappedProject(Object.fromEntries(repositories.map((path) => [`${path}/.git/config`, ''])));
  project.write(
    'try.sh',
    `for r in ${repositories.join(' ')}; do test -w $r/.git/config && echo open || echo shut; done`,
  );
  expect(await textsOf(project, ['sh try.sh'])).toEqual(['shut\nopen']);
  for (const name of many(500, String)) mkdirSync(project.path(name));
  expect(await textsOf(project, ['sh try.sh'])).toEqual(['open\nopen']);
});

test.runIf(FULL)('an idle sandbox ends after an hour, and more than 7 days is refused', async () => {
  const project = await cappedProject();
  expect((await project.cli(['sandbox', 'start', '--timeout', '169h'])).error.error).toContain('7 days');
  const env = capped(600);
  expect((await project.cli(['sandbox', 'start'], { env })).json.timeoutSeconds).toBe(3600);
  const live = async () => (await project.cli(['sandbox', 'list'])).json.length;
  expect(await live()).toBe(1);
  await expect.poll(live, { timeout: 20_000, interval: 500 }).toBe(0);
});

test('20,000 values of credential files are masked; a file past that, or over 1 MB, does no harm', async () => {
  const value = (n) => `x${n.toString(36)}-not-for-you`;
  const dotenv = (from, count) => many(count, (n) => `KEY=${value(from + n)}`).join('\n');
  const files = { '.env': dotenv(0, 20_000), 'a/.env': dotenv(20_000, 30_000), 'b.key': 2000 * MB };
  const texts = await textsOf(await cappedProject(files), [`echo ${[0, 19_999, 20_000].map(value).join(' ')}`]);
  expect(texts).toEqual([`${SECRET_MASK} ${SECRET_MASK} ${value(20_000)}`]);
});

test.runIf(FULL)(
  'credential files are sought among the first 200,000 names',
  async () => {
    const project = await cappedProject({ 'a/.env': 'KEY=the-shallow-one', 'a/b/c/.env': 'KEY=the-deeper-one' });
    const echo = async () => (await textsOf(project, ['echo the-shallow-one the-deeper-one'], '--plan'))[0];
    for (let n = 0; n < 199_000; n++) project.write(`a/b/${n}`, '');
    expect(await echo()).toBe(`${SECRET_MASK} ${SECRET_MASK}`);
    for (let n = 0; n < 1000; n++) project.write(`a/b/more${n}`, '');
    expect(await echo()).toBe(`${SECRET_MASK} the-deeper-one`);
  },
  200_000,
);

test.runIf(FULL)(
  'settings of nearly 8 MB are read, changed and obeyed',
  async () => {
    const deny = many(100_000, (n) => `program${n} ${'x'.repeat(60)}`);
    const project = await cappedProject({}, { settings: { deny: [...deny, 'whoami'] } });
    expect((await project.cli(['config', 'set', 'maxSteps', '9'])).code).toBe(0);
    expect(await textsOf(project, ['whoami', 'echo fine'])).toEqual([expect.stringContaining('deny rule'), 'fine']);
  },
  120_000,
);

test.each(
  [
    ['config.json', 8 * MB + 1, 'at most 8 MB'],
    ['config.json', `{"model": ${nested(2500)}}`, 'must be the name of a model'],
    ['config.json', `{"maxSteps": "${'x'.repeat(7 * MB)}"}`, 'must be a whole number'],
    ['credentials.json', 4000 * MB, 'at most 8 MB'],
    ['credentials.json', nested(200_000), 'nested'],
  ].map((row, index) => [index, ...row]),
)('an outsize personal file (%d, %s) gets one short line', async (_, name, content, cause) => {
  const project = await cappedProject({ [`../home/.devstation/${name}`]: content });
  const { stderr } = await project.cli(name === 'config.json' ? ['config'] : ['logout', 'groq']);
  expect(stderr).toMatch(new RegExp(`${name}.*${cause}`));
  expect(stderr).not.toMatch(CRASH);
  expect(stderr.length).toBeLessThan(1000);
});
