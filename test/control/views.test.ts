import { appendFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { heldRun, outside, PLAN, requested } from './support.mjs';

const linesOf = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const record = (body) => `${JSON.stringify({ ts: new Date().toISOString(), ...body })}\n`;
const STARTED = record({ type: 'turn.started', turn: 1, front: 'run' });
const DONE = record({ type: 'turn.ended', outcome: 'done' });

test('watch gives each event once, and its exit code is the decision', async () => {
  const { project, run, release } = await heldRun();
  const first = await project.cli(['watch']);
  expect(first).toMatchObject({ code: 12, json: { state: 'running', advice: { action: 'watch', afterSeconds: 3 } } });
  const quiet = await project.cli(['watch', '--cursor', first.json.cursor, '--window', '0.2', '--interval', '0.02']);
  expect(quiet).toMatchObject({ code: 13, json: { events: [], diagnostics: [{ code: 'waiting-for-model' }] } });
  expect((await project.cli(['watch', '--until-done', '--timeout', '0.05'])).code).toBe(3);

  const waiting = project.start(['watch', '--cursor', quiet.json.cursor, '--until-done']);
  release(outside('a'));
  const { code, json } = await waiting.done;
  await run.done;
  expect([code, json.advice.command]).toEqual([10, expect.stringContaining(`--approval ${json.approval.id}`)]);
  const rest = await project.cli(['watch', '--cursor', json.cursor]);
  const seen = [first.json, json, rest.json].flatMap(({ events }) => events.map(({ type }) => type));
  const all = project.events().map(({ type }) => type);
  expect(seen).toEqual(all.slice(all.indexOf('turn.started')));
});

test('watch and events name a dead writer', async () => {
  const { project, run, id } = await heldRun();
  const events = project.start(['events']);
  await expect.poll(() => events.output.stdout).toContain('stream.ready');
  const waiting = project.start(['watch', '--until-done']);
  run.child.kill('SIGKILL');
  expect(await waiting.done).toMatchObject({
    code: 11,
    json: { state: 'crashed', diagnostics: [{ code: 'crashed' }] },
  });
  await expect
    .poll(() => linesOf(events.output.stdout)[1])
    .toMatchObject({ type: 'conversation.crashed', conversation: id });
});

test('watch pages through a long journal, and refuses a cursor that does not fit', async () => {
  const project = await createProject({ git: false });
  for (const id of ['abc111', 'abc222']) project.write(project.journalPath(id), STARTED + DONE);
  const { cursor } = (await project.cli(['watch', 'abc111'])).json;
  const texts = Array.from({ length: 150 }, (_, index) => `${index}`.padEnd(1000, 'é'));
  appendFileSync(project.journalPath('abc111'), texts.map((text) => record({ type: 'notice', text })).join(''));
  const seen = [];
  let page = { cursor, more: true };
  while (page.more) {
    page = (await project.cli(['watch', '--cursor', page.cursor])).json;
    seen.push(...page.events.map(({ text }) => text));
  }
  expect(seen).toEqual(texts);

  project.write(project.journalPath('abc111'), DONE + STARTED);
  expect((await project.cli(['status', 'abc111'])).json.state).toBe('crashed');
  const refusals = {
    'bad-cursor': ['--cursor', '17'],
    'foreign-cursor': ['abc222', '--cursor', cursor],
    'stale-cursor': ['--cursor', cursor],
    'ambiguous-id': ['abc'],
    usage: ['--window', 'soon'],
  };
  for (const [code, args] of Object.entries(refusals)) {
    expect(await project.cli(['watch', ...args])).toMatchObject({ code: 1, stdout: '', error: { code } });
  }
});

test('a long listing notices conversations that were opened, added and removed', async () => {
  const project = await createProject({ git: false });
  const ids = Array.from({ length: 60 }, (_, index) => `id${1000 + index}`);
  for (const id of ids) project.write(project.journalPath(id), STARTED + DONE);
  await project.cli(['sessions']);
  await project.cli(['rename', 'Grown', '--id', 'id1007']);
  expect((await project.cli(['status'])).json.id).toBe('id1007');
  project.write(project.journalPath('id2000'), record({ type: 'title.changed', title: 'New' }) + STARTED + DONE);
  rmSync(project.path('.devstation/sessions/id1009'), { recursive: true });
  const { json } = await project.cli(['sessions']);
  expect(json).toHaveLength(60);
  expect(json.flatMap(({ title }) => title || []).sort()).toEqual(['Grown', 'New']);
});

test('events streams the chosen types of old and new conversations, and ends when its reader does', async () => {
  const project = await createProject({ git: false });
  const old = (await project.run([])).json.id;
  expect((await project.cli(['events', '--type', 'turn.end'])).error.code).toBe('unknown-type');
  const events = project.start(['events', '--type', 'user.message', '--type', 'turn.ended']);
  await expect.poll(() => events.output.stdout).toContain('\n');
  await project.cli(['send', 'More']);
  const fresh = (await project.run([])).json.id;
  const ts = expect.stringMatching(/^\d{4}-/);
  await expect
    .poll(() => linesOf(events.output.stdout))
    .toMatchObject([
      { v: 1, type: 'stream.ready', ts },
      { v: 1, type: 'user.message', ts, conversation: old, text: 'More' },
      { v: 1, type: 'turn.ended', ts, conversation: old, outcome: 'done' },
      { type: 'user.message', conversation: fresh },
      { type: 'turn.ended', conversation: fresh },
    ]);
  events.child.stdout.destroy();
  appendFileSync(project.journalPath(old), DONE);
  expect(await events.done).toMatchObject({ code: 0, stderr: '' });
});

test('the board is live, and puts those that need the user first', async () => {
  const { project, run, release } = await heldRun([{ text: 'Newer.' }, PLAN]);
  await project.cli(['run', 'A newer one']);
  await requested(project, 2);
  const terminal = openTerminal(project, ['status', '--all', '-f']);
  await terminal.shows(/running +Fix the total.*\n.*idle \(done\) +A newer one/);
  release(outside('a'));
  await run.done;
  await terminal.shows(/^\w+ +needs-approval +Fix the total +just now +\S+\/a\n.*A newer one.*$/);
  terminal.press('ctrl+c');
  expect((await terminal.done).code).toBe(130);
});
