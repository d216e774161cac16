import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const items = [
  { text: 'Look', status: 'done' },
  { text: 'Fix', status: 'doing' },
];
const PLAN = { tool: 'plan', args: { items } };

/** A run whose second reply waits for `release`. */
async function heldRun(...rest) {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const project = await createProject({ git: false, script: [PLAN, () => held, ...rest] });
  const run = project.start(['run', 'Fix the total']);
  await expect.poll(() => project.server.main.length).toBe(2);
  return { project, run, release };
}

test('status tells a running conversation from a crashed one', async () => {
  const { project, run } = await heldRun();
  const expected = { title: 'Fix the total', model: 'test-model', steps: 1, plan: items, approval: null };
  expect((await project.cli(['status'])).json).toMatchObject({ ...expected, state: 'running' });
  run.child.kill('SIGKILL');
  await run.done;
  const { stdout } = await project.cli(['status', project.ids()[0].slice(0, 3), '--output', 'human']);
  expect(stdout).toMatch(/State +crashed.*devstation resume.*Cost +unknown.*Done: Look\nIn progress: Fix/s);
});

test('status shows the approval that a run stopped at', async () => {
  const project = await createProject({ git: false });
  await project.run([{ shell: 'git push origin main' }]);
  const terminal = openTerminal(project, ['status']);
  await terminal.done;
  expect(terminal.text()).toMatch(/State +needs-approval.*shell needs your approval\n {2}git push origin main/s);
  expect((await project.cli(['status', '-f'])).code).toBe(10);
});

test('-f shows what has happened, then what happens, and ends with the run', async () => {
  const { project, release } = await heldRun({ text: '**All** done' });
  const terminal = openTerminal(project, ['status', '-f']);
  await terminal.shows(/› Fix the total.*✔ Look\n {2}◐ Fix.*Working.*running · test-model · 1 step · 1 of 2 done/s);
  release({ tool: 'write', args: { path: 'a.txt', content: 'new\n' } });
  expect((await terminal.done).code).toBe(0);
  expect(terminal.text()).toMatch(/● write a\.txt.*\+new.*All done\n\n1 file changed \+1.*idle \(done\)/s);
  expect(terminal.text()).not.toMatch(/Working|running/);
});

test('-f gives a pipe each event once as JSON Lines, then the status', async () => {
  const { project, release } = await heldRun();
  const follower = project.start(['status', '-f']);
  await expect.poll(() => follower.output.stdout).toContain('tool.finished');
  release({ text: 'Done' });
  const lines = (await follower.done).stdout.trimEnd().split('\n');
  const events = project.events();
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    ...events.slice(events.findIndex(({ type }) => type === 'turn.started')),
    expect.objectContaining({ type: 'status', state: 'idle', outcome: 'done' }),
  ]);
});

test('-f reports a crash, even one in the middle of a record', async () => {
  const { project, run } = await heldRun();
  const terminal = openTerminal(project, ['status', '-f']);
  await terminal.shows('running');
  appendFileSync(project.journalPath(), '{"type":"assistant.mess');
  run.child.kill('SIGKILL');
  expect((await terminal.done).code).toBe(1);
  expect(terminal.text()).toMatch(/crashed.*\nIts process ended in the middle of a turn/);
});

test('Ctrl-C ends -f and leaves the run alone', async () => {
  const { project, run, release } = await heldRun();
  const terminal = openTerminal(project, ['status', '-f']);
  await terminal.shows('running');
  terminal.press('ctrl+c');
  expect((await terminal.done).code).toBe(130);
  release({ text: 'Done' });
  expect((await run.done).code).toBe(0);
});

test('with no conversation, status says how to start one', async () => {
  const project = await createProject({ git: false });
  expect((await project.cli(['status', '-f'])).error.code).toBe('no-conversation');
});

test('/status works in the session, before and after a turn', async () => {
  const project = await createProject({ git: false, script: [{ text: 'Hello there' }] });
  const terminal = openTerminal(project);
  await terminal.shows('›');
  terminal.send('/status');
  await terminal.shows(/New conversation.*State +idle/s);
  terminal.send('Greet me');
  await terminal.shows('Hello there');
  await terminal.hides('Working');
  terminal.send('/status');
  await terminal.shows(/idle \(done\).*Steps +1 in turn 1/s);
});
