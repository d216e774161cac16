// In process, because these need a full event queue or a system that has run out of watches.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findWorkspace } from '../../src/host/paths.ts';
import { LIMITS } from '../../src/workspace/checkpoints/limits.ts';
import { createRecorder } from '../../src/workspace/checkpoints/recorder.ts';
import { scratchFolder } from '../support/project.mjs';

async function recording() {
  const root = scratchFolder();
  const path = (name) => join(root, name);
  for (const folder of ['mine', 'theirs']) fs.mkdirSync(path(folder));
  for (const name of ['a', 'b', 'c', 'mine/gone', 'theirs/gone']) fs.writeFileSync(path(name), 'start\n');
  const recorder = await createRecorder({ workspace: findWorkspace(root), id: 'abc', turn: 1, notify: expect.fail });
  const command = async (act) => {
    await recorder.begin({ kind: 'command' });
    act();
    await recorder.end();
  };
  return { path, command, finish: recorder.finish };
}

async function letTheClockTick() {
  const start = Date.now();
  await expect.poll(() => Date.now() - start).toBeGreaterThan(40);
}

test('a change whose event the system dropped is still found', async () => {
  const { path, command, finish } = await recording();
  await command(() => {
    for (let n = 0; n < 17_000; n++) fs.utimesSync(path(n % 2 ? 'a' : 'b'), n, n);
    fs.appendFileSync(path('c'), 'agent\n');
  });
  fs.appendFileSync(path('c'), 'mine\n');
  expect(await finish()).toEqual([{ path: 'c', change: 'modified', added: 1, removed: 0 }]);
});

test("with no watcher, file times tell the agent's changes from the user's", async () => {
  const { watchedFolders } = LIMITS;
  LIMITS.watchedFolders = 0;
  onTestFinished(() => void Object.assign(LIMITS, { watchedFolders }));
  const { path, command, finish } = await recording();
  await command(() => fs.rmSync(path('theirs/gone')));
  await letTheClockTick();
  fs.appendFileSync(path('a'), 'mine\n');
  await command(() => fs.appendFileSync(path('a'), 'agent\n'));
  await letTheClockTick();
  fs.appendFileSync(path('b'), 'mine\n');
  fs.rmSync(path('mine/gone'));
  expect(await finish()).toEqual([
    { path: 'a', change: 'modified', added: 1, removed: 0 },
    { path: 'theirs/gone', change: 'deleted', added: 0, removed: 1 },
  ]);
});
