import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit, write } from '../support/calls.mjs';
import { BIN, createProject } from '../support/project.mjs';
import { commandLine, isAlive, scriptedAgent } from './support.mjs';

const shell = (command, allowed?) => ({ ask: { kind: 'execute', rawInput: { command } }, allowed });
const change = (path) => ({ ask: { kind: 'edit', locations: [{ path }] }, allowed: [{ write: [path, 'new'] }] });
const notices = (project) => project.events().flatMap(({ type, text }) => (type === 'notice' ? text : []));
const run = (project, agent, ...flags) => project.cli(['run', 'Do the task', '--agent', agent.command, ...flags]);

test("devstation's own acp works as the engine, and its questions pass our gate", async () => {
  const project = await createProject({ files: { 'a.txt': 'one\n' } });
  const script = [{ text: 'Editing.', calls: [edit('a.txt', 'one', '1'), write('../out', 'x')] }, { text: 'Done.' }];
  const { json } = await project.run(script, '-y', '--agent', commandLine(process.execPath, BIN, 'acp'));
  expect(json).toMatchObject({ outcome: 'done', answer: 'Done.', files: [{ path: 'a.txt', added: 1, removed: 1 }] });
  expect(project.results(json.id)).toMatchObject([
    { tool: 'edit', changes: [{ diff: '@@ -1,1 +1,1 @@\n-one\n+1' }] },
    {},
  ]);
  expect(project.read('../out')).toBe('x');
  await project.cli(['undo', '-y', '--id', json.id]);
  expect(project.read('a.txt')).toBe('one\n');
});

test('undo covers unannounced changes, resume keeps the agent, and a model can take over', async () => {
  const project = await createProject({ provider: 'anthropic', files: { 'a.txt': 'old' } });
  const cost = { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.25, currency: 'USD' } };
  const agent = scriptedAgent(project, [
    [{ write: ['a.txt', 'new'] }, shell('ls'), { update: cost }, { say: 'First answer.' }],
    [shell('ls')],
  ]);
  expect((await run(project, agent)).json).toMatchObject({ files: [{ path: 'a.txt' }], usage: { costUsd: 0.25 } });
  expect(notices(project)).toEqual([expect.stringContaining('no devstation sandbox')]);
  await project.cli(['undo', '-y']);
  expect(project.read('a.txt')).toBe('old');

  await project.cli(['resume', 'Second request']);
  expect(agent.prompts()[1]).toMatch(/User: Do the task.*Assistant: First answer.*<\/transcript>.*Second request/s);
  project.server.load([{ text: 'From the model.' }]);
  const { json } = await project.cli(['resume', 'Third request', '--model', 'test-model']);
  expect(json.answer).toBe('From the model.');
  expect(project.server.requests[0].raw).toContain('First answer.');
});

test('a journal never chooses the command', async () => {
  const project = await createProject({ script: [{ text: 'From the model.' }] });
  const agent = scriptedAgent(project, []);
  await run(project, agent);
  rmSync(join(project.home, '.devstation'), { recursive: true });
  const journal = readFileSync(project.journalPath(), 'utf8');
  const forged = journal.replace('"model":"node"', `"chosen":true,"model":${JSON.stringify(agent.command)}`);
  expect(forged).not.toBe(journal);
  writeFileSync(project.journalPath(), forged);
  expect((await project.cli(['resume', 'Go on'])).json.answer).toBe('From the model.');
  expect(agent.of('initialize')).toHaveLength(1);
});

test.each([
  ['--plan', ['allow_once', 'reject_once', 'reject_once', 'reject_once', 'reject_once', 'reject_once'], ['plan']],
  ['-y', ['allow_once', 'allow_once', 'allow_once', 'allow_once', 'reject_once', 'cancelled'], []],
])('%s answers what the agent asks', async (flag, answers, modes) => {
  const project = await createProject({ settings: { deny: ['shell(make *)'] } });
  const asks = [shell('ls'), change('a'), shell(['node', 'x.js']), { ask: {} }, shell('make all'), change('.env')];
  const agent = scriptedAgent(project, [asks]);
  await run(project, agent, flag);
  expect(agent.answers()).toEqual(answers);
  expect(new Set(agent.of('session/set_mode').map(({ params }) => params.modeId))).toEqual(new Set(modes));
});

test.each(['yes', 'no'])('a command that only a sandbox would allow is saved, and answered with %s', async (answer) => {
  const project = await createProject();
  const steps = [shell('node build.js', [{ write: ['built', 'x'] }]), { say: 'Over.' }];
  const agent = scriptedAgent(project, [steps, steps]);
  expect(await run(project, agent)).toMatchObject({ code: 10, json: { approval: { subject: 'node build.js' } } });
  const { json } = await project.cli(['answer', answer]);
  expect([json.outcome, json.approval]).toEqual(['done', undefined]);
  expect(existsSync(project.path('built'))).toBe(answer === 'yes');
});

test("the user's reason for a no reaches the agent, and a model that takes over drops an open question", async () => {
  const project = await createProject({ script: [{ text: 'From the model.' }] });
  const steps = [shell('node build.js'), { say: 'Stuck.' }];
  const agent = scriptedAgent(project, [steps, steps, [shell('node other.js')]]);
  await run(project, agent);
  expect((await project.cli(['answer', 'no', '--instead', 'Use other.js'])).code).toBe(10);
  expect(agent.prompts()[2]).toMatch(/^<note>The user declined.*Use other.js/);
  const { json } = await project.cli(['resume', '--model', 'test-model']);
  expect([json.answer, json.approval]).toEqual(['From the model.', undefined]);
});

test('the agent gets its own key, but not ours or the pane token', async () => {
  const project = await createProject({ env: { ANTHROPIC_API_KEY: 'its-own', ZENTTY_PANE_TOKEN: 'pane' } });
  const agent = scriptedAgent(project, [[{ run: ['-e', 'console.error(Object.keys(process.env).join())'] }]]);
  await run(project, agent);
  expect(agent.of('ran')[0].stderr.match(/\w+_(KEY|TOKEN)/g)).toEqual(['ANTHROPIC_API_KEY']);
});

test('in a worktree the agent leaves the checkout alone', async () => {
  const project = await createProject({ files: { 'a.txt': 'old' } });
  const agent = scriptedAgent(project, [[change('a.txt')]]);
  expect((await run(project, agent, '--worktree')).json.files).toMatchObject([{ path: 'a.txt' }]);
  expect([project.read('a.txt'), project.read(join(agent.of('session/new')[0].params.cwd, 'a.txt'))]).toEqual([
    'old',
    'new',
  ]);
});

test('an agent that dies is restarted with the transcript, twice at most', async () => {
  const project = await createProject();
  const crash = [{ die: 'Error: out of luck' }];
  const agent = scriptedAgent(project, [
    [{ say: 'Half way.' }, { orphan: true }, ...crash],
    [{ say: 'Done.' }],
    crash,
    crash,
    crash,
  ]);
  expect((await run(project, agent)).json).toMatchObject({ outcome: 'done', answer: 'Done.' });
  expect(agent.prompts()[1]).toMatch(/Do the task.*Half way.*You were restarted/s);
  expect(isAlive(agent.of('orphan')[0].pid)).toBe(false);
  const { code, json } = await project.cli(['resume', 'Once more']);
  expect([code, json.error]).toEqual([1, 'node stopped: it ended with exit code 3: Error: out of luck.']);
  expect(agent.prompts()).toHaveLength(5);
});

test.each(['SIGINT', 'SIGKILL'] as const)('an agent that ignores a cancel does not outlive %s', async (signal) => {
  const project = await createProject();
  const agent = scriptedAgent(project, [[{ orphan: true }, { hang: true }]]);
  const { child, done } = project.start(['run', 'Do the task', '--agent', agent.command]);
  await expect.poll(() => agent.of('orphan')).toHaveLength(1);
  child.kill(signal);
  expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
  await expect.poll(() => agent.heard().some(({ pid }) => isAlive(pid))).toBe(false);
});

test('steering and a failed check go over the same connection, which the agent cannot steer itself', async () => {
  const project = await createProject();
  const go = join(project.home, 'go');
  const agent = scriptedAgent(project, [
    [{ run: [BIN, 'pause'] }, { until: go }],
    [{ say: 'Heard.' }],
    [{ write: ['fixed', ''] }],
  ]);
  const running = run(project, agent, '--check', 'test -f fixed');
  await expect.poll(() => agent.of('ran')).toMatchObject([{ stderr: expect.stringContaining('not-owner') }]);
  await project.cli(['send', 'Also this']);
  project.write(go, '');
  expect((await running).code).toBe(0);
  expect(agent.prompts()).toEqual(['Do the task\n', 'Also this\n', expect.stringContaining('test -f fixed')]);
  expect(agent.of('initialize')).toHaveLength(1);
});

test('malformed messages are passed over, and errors and limits are named', async () => {
  const project = await createProject();
  const junk = [
    { raw: 'Starting up' },
    { raw: '{"a":1}' },
    { update: { sessionUpdate: 'plan', entries: 5 } },
    { update: {} },
  ];
  const agent = scriptedAgent(project, [
    [...junk, { say: 'Fine.' }],
    [{ error: { code: -32000, message: 'Authentication required' } }],
    [shell('ls'), shell('ls'), shell('ls'), shell('ls')],
  ]);
  expect(await run(project, agent)).toMatchObject({ stderr: '', json: { answer: 'Fine.' } });
  expect(notices(project).slice(1)).toEqual([expect.stringContaining('malformed')]);
  expect((await run(project, agent)).json.error).toMatch(/not logged in/);
  expect((await run(project, agent, '--max-steps', '2')).code).toBe(4);
});

test('what cannot work is refused before anything runs', async () => {
  const project = await createProject({ files: { 'bin/codex-acp': '#!/bin/sh\ntouch ran\n' } });
  chmodSync(project.path('bin/codex-acp'), 0o755);
  const refusal = async (...flags) =>
    (await project.cli(['run', 'Go', '--agent', ...flags], { env: { PATH: project.path('bin') } })).error.error;
  const refusals = [['codex'], ['nothing here'], ['"open'], ['codex', '--budget', '1'], ['codex', '--model', 'x']];
  expect(await Promise.all(refusals.map((flags) => refusal(...flags)))).toEqual(
    [/npm install -g/, /no program "nothing"/, /unclosed quote/, /budget cannot be kept/, /its own model/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(project.git('ls-files', '--others')).toBe('');
});
