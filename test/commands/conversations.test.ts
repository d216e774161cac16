import { cpSync, existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

async function withTwo() {
  const project = await createProject({ script: [{ shell: "echo '```'" }, { text: 'One.' }, { text: 'Two.' }] });
  const first = (await project.cli(['run', 'The first task\nin two lines'])).json.id;
  const second = (await project.cli(['run', 'The second task'])).json.id;
  const titles = async (...flags) => (await project.cli(['sessions', ...flags])).json.map(({ title }) => title);
  return { project, first, second, titles };
}

test('sessions lists the newest first, titled without a model call, and needs no cache', async () => {
  const { project, first, titles } = await withTwo();
  const listed = (await project.cli(['sessions'])).json;
  expect(await titles()).toEqual(['The second task', 'The first task']);
  expect(listed[1]).toMatchObject({ id: first, state: 'idle', outcome: 'done', model: 'test-model', turns: 1 });
  expect(project.server.requests).toHaveLength(3);
  rmSync(`${dirname(project.journalPath(first))}/summary.json`);
  expect((await project.cli(['sessions'])).json).toEqual(listed);
});

test('rename, archive and restore', async () => {
  const { project, first, second, titles } = await withTwo();
  await project.cli(['rename', 'Red \x1b[31m', 'title']);
  expect((await project.cli(['sessions', '--output', 'human'])).stdout).toContain('Red ␛[31m title');
  await project.cli(['archive']);
  expect(await titles()).toEqual(['The first task']);
  expect(await titles('--all')).toHaveLength(2);
  expect((await project.cli(['usage'])).json.id).toBe(first);
  expect((await project.cli(['resume', second])).json.answer).toBe('Two.');
  await project.cli(['archive', second, '--restore']);
  expect(await titles()).toHaveLength(2);
});

test('delete says what it would do, and does it only with -y', async () => {
  const { project, first } = await withTwo();
  const unasked = await project.cli(['delete', first]);
  expect([unasked.code, unasked.error.error]).toEqual([1, expect.stringMatching(/The first task.*-y/s)]);
  expect(existsSync(project.journalPath(first))).toBe(true);
  expect((await project.cli(['delete', first, '-y'])).json).toEqual({ id: first, deleted: true });
  expect(project.ids()).not.toContain(first);
});

test('a fork has the history and leaves the original as it was', async () => {
  const { project, first } = await withTwo();
  const before = project.events(first);
  const { id } = (await project.cli(['fork', first])).json;
  await project.cli(['resume', id, 'another way']);
  expect(project.server.requests.at(-1).raw).toMatch(/The first task.*One\..*another way/);
  expect(project.events(first)).toEqual(before);
});

test('export is Markdown even to a pipe, and output cannot close its fence', async () => {
  const { project, first } = await withTwo();
  const { stdout } = await project.cli(['export', first]);
  expect(stdout).toMatch(/^# The first task\n\n## You\n\nThe first task\nin two lines\n/);
  expect(stdout).toMatch(/````\nshell echo '```'\n```\n````\n\nOne\.\n$/);
  expect((await project.cli(['export', first, '--json'])).json).toEqual(project.events(first));
});

test('usage shows the cache hit rate and what fills the context', async () => {
  const project = await createProject({ settings: { contextWindow: 10_000 } });
  await project.run([{ text: 'Hi.', usage: { input: 2000, cached: 1500, output: 500 } }]);
  const { json } = await project.cli(['cost']);
  expect(json).toMatchObject({
    input: 2000,
    cacheHitRate: 0.75,
    costUsd: null,
    context: { tokens: 2500, window: 10_000 },
  });
  expect(json.context.parts.tools).toBeGreaterThan(json.context.parts.user);
  expect((await project.cli(['usage', '--output', 'human'])).stdout).toMatch(
    /75% from the cache.*2\.5k tokens of 10k \(25%\)/s,
  );
});

test('an unknown, ambiguous or path-like id is named', async () => {
  const { project, first } = await withTwo();
  for (const id of ['twin01', 'twin02'])
    cpSync(dirname(project.journalPath(first)), dirname(project.journalPath(id)), { recursive: true });
  const codeOf = async (id) => (await project.cli(['delete', id, '-y'])).error.code;
  expect([await codeOf('0000'), await codeOf('twin'), await codeOf('..')]).toEqual([
    'unknown-id',
    'ambiguous-id',
    'unknown-id',
  ]);
  expect(project.ids()).toHaveLength(4);
});
