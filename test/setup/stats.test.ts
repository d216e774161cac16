import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderHeatmap } from '../../src/setup/heatmap.ts';
import { unstyled } from '../../src/terminal/style.ts';
import { createProject, scratchFolder } from '../support/project.mjs';
import { OK } from './support.mjs';

const dayOf = (date) => Date.parse(date) / 86_400_000;

test('counts span projects, outlive deletion, ignore what a fork copied, and hold no words', async () => {
  const project = await createProject({ git: false, settings: { price: { input: 10, output: 0 } } });
  const { id } = (await project.cli(['run', 'A private request'])).json;
  await project.cli(['resume', id, 'and more']);
  await project.cli(['fork', id]);
  await project.cli(['run', 'Work elsewhere', '--model', 'other-model'], { cwd: scratchFolder() });
  await project.cli(['delete', id, '-y']);

  const { json } = await project.cli(['stats']);
  expect(json).toMatchObject({
    turns: 3,
    input: 300,
    costUsd: 0.003,
    favouriteModel: 'test-model',
    longestConversation: { id, turns: 2, title: null },
    models: [{ model: 'test-model', input: 200 }, { model: 'other-model' }],
    conversations: [{ id, costUsd: 0.002 }, { title: 'Work elsewhere' }],
  });
  expect(project.read(join(project.home, '.devstation/stats.jsonl'))).not.toMatch(/private|elsewhere/);
});

test('a turn that was killed counts with all that it had spent', async () => {
  const project = await createProject({ git: false });
  project.server.load([{ shell: 'ls' }, { shell: 'sleep 600' }]);
  const { child, done } = project.start(['run', 'Do the task', '-y']);
  await expect.poll(() => project.events().at(-1)).toMatchObject({ type: 'tool.started', subject: 'sleep 600' });
  child.kill('SIGKILL');
  await done;
  expect((await project.cli(['stats'])).json).toMatchObject({ turns: 1, input: 200 });
  await project.cli(['run', 'Another']);
  expect((await project.cli(['stats'])).json).toMatchObject({ turns: 2, input: 300 });
});

test('damaged lines are skipped, an unknown price is never zero, and days are local', async () => {
  const project = await createProject({ git: false, env: { TZ: 'Asia/Tokyo' } });
  const line = { at: Date.parse('2026-03-01T20:00Z'), project: '/gone', id: 'a1', model: 'm\x1b[2J', turns: 1, ms: 5 };
  const whole = JSON.stringify({ ...line, input: 5, cached: 0, output: 5, costUsd: null });
  project.write(
    join(project.home, '.devstation/stats.jsonl'),
    `\uFEFF${whole}\r\nnull\n{"at":"x"}\n${whole.slice(0, 30)}`,
  );
  await project.run([OK]);
  expect((await project.cli(['stats'])).json).toMatchObject({ turns: 2, costUsd: null, days: { '2026-03-02': 1 } });
  const { stdout } = await project.cli(['stats', '--output', 'human']);
  expect(stdout).toMatch(/Cost +unknown/);
  expect(stdout).not.toContain('\x1b');
});

test.each([
  [40, 33, 1],
  [80, 53, 1],
  [120, 53, 2],
])('at %i columns the heatmap has %i weeks, with each day in its place', (columns, weeks, step) => {
  const days = new Map([[dayOf('2026-12-01'), 3]]);
  const [months, ...rows] = unstyled(renderHeatmap(days, dayOf('2027-01-06'), columns)).split('\n');
  expect(Math.max(months.length, ...rows.map((row) => row.length))).toBeLessThanOrEqual(columns);
  const cells = rows.slice(0, 7).map((row) => row.slice(5).replaceAll(' ', ''));
  expect(cells.map(({ length }) => length)).toEqual([weeks, weeks, weeks, ...Array(4).fill(weeks - 1)]);
  expect(cells.map((row) => row.search(/[^·]/))).toEqual([-1, weeks - 6, -1, -1, -1, -1, -1]);
  expect(months.indexOf('Dec')).toBe(5 + (weeks - 6) * step);
});
