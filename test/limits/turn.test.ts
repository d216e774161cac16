import { expect, test } from 'vitest';
import { read, resultsOf } from '../support/calls.mjs';
import { cappedProject, FULL, many } from './capped.mjs';

const delegate = (task) => ({ tool: 'delegate', args: { task } });
const lookUps = (count) => many(count, (n) => read('a.txt', { offset: n + 1, limit: 1 }));
const LINES = { 'a.txt': many(300, (n) => `line ${n}\n`).join('') };

test('a turn stops after 200 requests', async () => {
  const project = await cappedProject(LINES);
  const { code, json } = await project.run(lookUps(201));
  expect([code, json.steps, json.error]).toEqual([4, 200, expect.stringContaining('step limit (200)')]);
});

test('a helper stops after 40 steps, and the turn goes on', async () => {
  const project = await cappedProject(LINES);
  const { json } = await project.run([delegate('Look'), ...lookUps(40), { text: 'Done.' }]);
  expect([json.answer, project.results()[0].text]).toEqual(['Done.', expect.stringContaining('after 40 steps')]);
});

test('of 20 helpers, 8 work at once', async () => {
  const project = await cappedProject();
  const waiting = [];
  let most = 0;
  let asked = 0;
  const report = () =>
    new Promise((resolve) => {
      most = Math.max(most, waiting.push(resolve));
      // A moment after a group is full, so that one too many would be seen.
      if (++asked % 8 === 0 || asked === 20)
        setTimeout(() => waiting.splice(0).map((go) => go({ text: 'Found.' })), 50);
    });
  await project.run([{ calls: many(20, (n) => delegate(`Task ${n}`)) }, ...many(20, () => report), { text: 'Done.' }]);
  expect([most, project.results().map(({ text }) => text)]).toEqual([8, many(20, () => 'Found.')]);
});

test.runIf(FULL)('a reply of 2,000 calls gets all its results', async () => {
  const project = await cappedProject(LINES);
  const results = await resultsOf(
    project,
    many(2000, (n) => read('a.txt', { offset: (n % 300) + 1, limit: 1 })),
  );
  expect(results.every(({ text }, n) => text.includes(`line ${n % 300}\n`))).toBe(true);
});

test.each([
  [undefined, 40_000],
  [16_000, 8000],
])('in a window of %s, a result is cut to about %i characters', async (contextWindow, limit) => {
  const project = await cappedProject({}, { settings: { contextWindow } });
  const [{ text }] = await resultsOf(project, [{ shell: 'seq 1000000' }], '-y');
  expect(text).toMatch(/^1\n2\n.*1000000/s);
  expect(text.length / limit).toBeCloseTo(1, 1);
});

test('a hook is ended after 60 s, and named', async () => {
  const settings = { hooks: { turnEnd: [{ command: 'sleep 600' }] } };
  const project = await cappedProject({}, { speed: 60, settings });
  expect((await project.run([{ text: 'Done.' }])).code).toBe(0);
  expect(project.events().at(-2).text).toMatch(/sleep 600.*was stopped/);
});

test('a check is ended after 30 minutes, and counts as failed', async () => {
  const project = await cappedProject({}, { speed: 1200, settings: { idleTimeout: 100_000 } });
  const check = 'test -e tried || { touch tried; sleep 600; }';
  const { json } = await project.run([{ text: 'Done.' }, { text: 'Done now.' }], '--check', check);
  expect(json.commands.map(({ exitCode }) => exitCode)).toEqual([null, 0]);
  expect(project.server.requests[1].raw).toMatch('timed out after 30 minutes');
});
