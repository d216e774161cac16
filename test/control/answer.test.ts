import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openSession } from '../repl/support.mjs';
import { createProject } from '../support/project.mjs';
import { CRITICAL, detached, ofType, outside, PLAN, wrote } from './support.mjs';

async function savedRun(script, flags = [], options = {}) {
  const project = await createProject({ git: false, ...options });
  const { code, json } = await project.run(script, ...flags);
  expect(code).toBe(10);
  return { project, approval: json.approval };
}

const both = (project, args) => Promise.all([project.cli(args), project.cli(args)]);

test('an answer settles the saved approval and no later one; text settles none', async () => {
  const { project, approval } = await savedRun([outside('a'), CRITICAL]);
  const before = project.read(project.journalPath());
  expect((await project.cli(['send', 'yes'])).error.code).toBe('approval-open');
  expect((await project.cli(['answer', 'sure'])).error.code).toBe('usage');
  expect(project.read(project.journalPath())).toBe(before);

  const yes = ['answer', 'yes', '--approval', approval.id];
  expect(await project.cli(yes)).toMatchObject({ code: 10, json: { approval: { critical: true } } });
  expect(wrote(project, 'a')).toBe(true);
  expect((await project.cli(yes)).error.code).toBe('stale-approval');
  expect((await project.cli(['answer', 'always'])).error.error).toContain('not on offer');

  expect((await detached(project, ['answer', 'No', '--instead', 'Use a flag'])).json.state).toBe('running');
  expect((await project.cli(['watch', '--until-done'])).code).toBe(0);
  expect(project.results().at(-1).text).toContain('Use a flag');
  expect(existsSync(project.path('.env'))).toBe(false);
});

test('of two answers at once to a saved run, one wins', async () => {
  const { project, approval } = await savedRun([outside('a'), CRITICAL]);
  const results = await both(project, ['answer', 'yes', '--approval', approval.id]);
  expect(results.map(({ error }) => error.code).sort()).toEqual(['needs-approval', 'stale-approval']);
  expect(ofType(project, 'approval.answered')).toHaveLength(1);
});

test('an answer that names no approval does not settle one that opened after it was given', async () => {
  const { project, approval } = await savedRun([outside('a')]);
  rmSync(project.journalPath().replace('events.jsonl', 'summary.json'));
  const later = new Date(Date.now() + 60_000).toISOString();
  project.write(project.journalPath(), project.read(project.journalPath()).replaceAll(approval.askedAt, later));
  expect((await project.cli(['answer', 'yes'])).error.code).toBe('stale-approval');
});

test('no holds even if the rules have come to allow the call', async () => {
  const { project } = await savedRun([{ shell: 'touch made' }], ['--no-sandbox']);
  project.write(`${project.home}/.devstation/config.json`, '{"allow":["touch"]}');
  expect((await project.cli(['answer', 'no'])).code).toBe(0);
  expect(project.results()[0].text).toContain('declined');
  expect(existsSync(project.path('made'))).toBe(false);
});

test('always lasts for the job, across later approvals', async () => {
  const { project } = await savedRun([{ shell: 'touch a' }, CRITICAL, { shell: 'touch a' }], ['--no-sandbox']);
  expect((await project.cli(['answer', 'always'])).code).toBe(10);
  expect((await project.cli(['answer', 'no'])).code).toBe(0);
  expect(project.results().map(({ command }) => command?.exitCode)).toEqual([0, undefined, 0]);
});

test('what a run spent before the approval counts against its budget', async () => {
  const costly = { ...outside('a'), usage: { input: 1, output: 99_900 } };
  const settings = { price: { input: 1, output: 10 } };
  const { project } = await savedRun([costly, PLAN], ['--budget', '1'], { settings });
  expect(await project.cli(['answer', 'yes'])).toMatchObject({ code: 4, json: { steps: 0 } });
});

test('a copied journal grants no mode, and yes covers only what was shown', async () => {
  const { project } = await savedRun([CRITICAL], ['-y', '--check', 'touch checked']);
  const clone = await createProject({ git: false, script: [outside('a')], env: { HOME: project.home } });
  cpSync(project.path('.devstation'), clone.path('.devstation'), { recursive: true });
  const disguise = (line) => (line.includes('approval.requested') ? line.replaceAll('.env', 'a.md') : line);
  clone.write(clone.journalPath(), clone.read(clone.journalPath()).split('\n').map(disguise).join('\n'));
  rmSync(clone.journalPath().replace('events.jsonl', 'summary.json'));

  expect(await clone.cli(['answer', 'yes'])).toMatchObject({ code: 10, json: { approval: { subject: '.env' } } });
  expect(existsSync(clone.path('.env'))).toBe(false);
  expect(await clone.cli(['answer', 'yes'])).toMatchObject({ code: 10, json: { approval: { critical: false } } });
  expect((await clone.cli(['answer', 'no'])).json).toMatchObject({ outcome: 'done', commands: [] });
});

test("an answer closes the question on a session's screen, and a second one is refused", async () => {
  const { project, terminal } = await openSession({ git: false, script: [outside('a'), { text: 'Written.' }] });
  terminal.send('Write it');
  await terminal.shows('Allow this?');
  expect((await project.cli(['send', 'y'])).error.code).toBe('approval-open');
  const results = await both(project, ['answer', 'yes']);
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1]);
  await terminal.shows(/Allowed.*Written\./s);
  await terminal.hides('Allow this?');
  expect([wrote(project, 'a'), ofType(project, 'approval.answered').length]).toEqual([true, 1]);
});

test("a digest holds no Set or Map, which JSON would empty, and a run's terms go when it is deleted", async () => {
  const { project } = await savedRun([CRITICAL], ['-y']);
  const { conversation } = JSON.parse(project.read(project.journalPath().replace('events.jsonl', 'summary.json')));
  expect(Object.keys(conversation).filter((name) => JSON.stringify(conversation[name]) === '{}')).toEqual([]);
  const terms = () => readdirSync(`${project.home}/.devstation/terms`);
  expect(terms()).toHaveLength(1);
  await project.cli(['delete', '-y']);
  expect(terms()).toEqual([]);
});
