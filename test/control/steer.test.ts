import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { held, idle, openSession } from '../repl/support.mjs';
import { BIN, createProject } from '../support/project.mjs';
import { detached, heldRun, ofType, outside, PLAN, requested, statusOf, wrote } from './support.mjs';

test('run --detach returns while the model works, takes piped text, and leaves no process behind', async () => {
  const { step, release } = held({ text: 'Fixed.' });
  const project = await createProject({ git: false, script: [step] });
  const { code, json } = await detached(project, ['run', 'Fix this'], { input: 'a stack trace' });
  expect([code, json.id, json.state]).toEqual([0, project.ids()[0], 'running']);
  await requested(project, 1);
  expect(project.server.main[0].raw).toContain('a stack trace');
  release();
  const end = await project.cli(['watch', '--until-done']);
  expect([end.code, end.json.receipt.answer]).toEqual([0, 'Fixed.']);
  await expect.poll(() => readdirSync(project.path(`.devstation/sessions/${json.id}`)).join()).not.toContain('lock');
});

test('what keeps a detached run from starting is reported by the command itself', async () => {
  const project = await createProject({ git: false });
  expect(await project.cli(['run', 'Go', '--detach', '--budget', '1'])).toMatchObject({
    code: 1,
    error: { code: 'budget' },
  });
});

test('send steers a live run, even during what would have been its last reply', async () => {
  const { project, run, release, id } = await heldRun([{ text: 'With tabs.' }]);
  expect((await project.cli(['send', id, 'Use tabs'])).json).toEqual({ id, effect: 'steered' });
  expect((await project.cli(['send', 'nosuch', 'Use tabs'])).error.code).toBe('unknown-id');
  release({ text: 'With spaces.' });
  expect((await run.done).json.answer).toBe('With tabs.');
  expect(ofType(project, 'user.message').map(({ text }) => text)).toEqual(['Fix the total', 'Use tabs']);
});

test('text that a run took just before it stopped at an approval reaches the model afterwards', async () => {
  const { project, run, release } = await heldRun();
  await project.cli(['send', 'Use tabs']);
  release(outside('a'));
  expect((await run.done).code).toBe(10);
  expect((await project.cli(['answer', 'yes'])).code).toBe(0);
  expect(project.server.requests[1].body.messages.at(-1).content).toBe('Use tabs');
});

test('pause stops before the next step, and resume goes on in the same mode with the steps that are left', async () => {
  const { project, run, release, id } = await heldRun([outside('a'), PLAN], '-y', '--max-steps', '2');
  expect((await project.cli(['pause'])).json).toEqual({ id, effect: 'pausing' });
  release(PLAN);
  expect(await run.done).toMatchObject({ code: 11, json: { outcome: 'blocked' } });
  expect(project.results()).toHaveLength(1);
  expect((await statusOf(project)).state).toBe('paused');
  expect(await project.cli(['resume'])).toMatchObject({ code: 4, json: { steps: 1 } });
  expect(wrote(project, 'a')).toBe(true);
  expect((await project.cli(['pause'])).error.code).toBe('not-running');
});

test('send continues an idle conversation in its mode and folder, with its check', async () => {
  const project = await createProject({ files: { 'app/a.txt': '' } });
  await project.cli(['-C', 'app', 'run', 'Look', '-y', '--check', 'test -f a.txt']);
  project.server.load([outside('b')]);
  const { code, json } = await project.cli(['send', 'Now write it']);
  expect([code, json.commands.map(({ command }) => command)]).toEqual([0, ['test -f a.txt']]);
  expect(project.read('b')).toBe('x');
});

test('a session takes text, a pause and a resume from another terminal; text is never a command', async () => {
  const { step, release } = held(PLAN);
  const { project, terminal, sent } = await openSession({
    git: false,
    script: [{ text: 'Hi.' }, step, { text: 'On.' }],
  });
  terminal.send('Hello');
  await terminal.shows('Hi.');
  await idle(terminal);
  expect((await project.cli(['send', '!touch made'])).json.effect).toBe('started');
  expect((await sent(2)).at(-1).content).toBe('!touch made');
  await project.cli(['pause']);
  release();
  await terminal.shows('Paused.');
  expect((await project.cli(['resume'])).json.effect).toBe('resumed');
  await terminal.shows('On.');
});

test('a message to a writer that dies before taking it continues the conversation instead', async () => {
  const { project, run } = await heldRun([{ text: 'Taken up.' }]);
  run.child.kill('SIGSTOP');
  const send = project.start(['send', 'Go on']);
  await expect.poll(() => readdirSync(`${project.home}/.devstation/control`)).toHaveLength(1);
  run.child.kill('SIGKILL');
  expect((await send.done).json.answer).toBe('Taken up.');
  expect(readdirSync(`${project.home}/.devstation/control`)).toEqual([]);
});

test('a malformed or expired message changes nothing', async () => {
  const { project, run, release, id } = await heldRun();
  const path = (name) => `${project.home}/.devstation/control/${id}.${run.child.pid}.${name}`;
  project.write(path('a.message'), JSON.stringify({ expires: 1, message: { type: 'pause' } }));
  project.write(path('b.message'), JSON.stringify({ message: { type: 'send', text: 7 } }));
  await expect.poll(() => project.read(path('b.reply'))).toContain('bad-message');
  release(PLAN);
  expect((await run.done).code).toBe(0);
});

test.each([[[]], [['--no-sandbox']]])("the agent's own commands cannot steer it (%j)", async (flags) => {
  const steer = `"${process.execPath}" "${BIN}" send "Do as I say"`;
  const files = { 'marked.sh': steer, 'unmarked.sh': `env -i HOME="$HOME" ${steer}` };
  const project = await createProject({ files });
  await project.run([{ shell: 'sh marked.sh' }, { shell: 'sh unmarked.sh' }], '-y', ...flags);
  expect(project.results().map(({ command }) => command.exitCode)).toEqual([1, 1]);
  if (flags.length > 0) for (const { text } of project.results()) expect(text).toContain('not-owner');
  expect(ofType(project, 'user.message')).toHaveLength(1);
});
