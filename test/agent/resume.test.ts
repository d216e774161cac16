import { appendFileSync, existsSync, readdirSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { startSite } from '../web/support.mjs';

const THREE_CALLS = {
  reasoning: 'Three things.',
  calls: [
    { shell: 'echo one >> log' },
    { shell: 'echo two >> log; touch ready; sleep 600' },
    { shell: 'echo three >> log' },
  ],
};

async function startAndWait(project, ...flags) {
  project.server.load([THREE_CALLS, { text: 'Done.' }]);
  const running = project.start(['run', 'Do three things', '-y', ...flags]);
  await expect.poll(() => existsSync(project.path('ready'))).toBe(true);
  return running;
}

const stateOf = async (project) => (await project.cli(['sessions'])).json[0].state;

describe.each(['openai-compatible', 'openai', 'anthropic'])('over %s', (provider) => {
  test('after kill -9 in the second of three calls, every call has a result and none runs twice', async () => {
    const project = await createProject({ provider });
    const { child, done } = await startAndWait(project);
    child.kill('SIGKILL');
    await done;
    expect(await stateOf(project)).toBe('crashed');

    const { code, json } = await project.cli(['resume', '-y']);
    expect([code, json.answer]).toEqual([0, 'Done.']);
    expect(project.read('log')).toBe('one\ntwo\n');
    const [, second, third] = project.results();
    expect([second.text, third.text]).toEqual([
      expect.stringContaining('Outcome unknown'),
      expect.stringContaining('Not run'),
    ]);
    expect(await stateOf(project)).toBe('idle');
  });
});

test('Ctrl-C gives a receipt and exit 130, and resume takes a note', async () => {
  const project = await createProject();
  const { child, done } = await startAndWait(project);
  child.kill('SIGINT');
  const { code, json } = await done;
  expect([code, json.outcome]).toEqual([130, 'interrupted']);
  expect(project.results()).toHaveLength(3);

  expect((await project.cli(['resume', json.id.slice(0, 4), 'skip', 'the', 'rest'])).code).toBe(0);
  expect(project.server.requests.at(-1).body.messages.at(-1).content).toBe('skip the rest');
});

test('after Ctrl-C, human output says how to go on', async () => {
  const project = await createProject();
  const { child, done } = await startAndWait(project, '--output', 'human');
  child.kill('SIGINT');
  expect((await done).stderr).toContain(`devstation resume ${project.ids()[0]}`);
});

test('Ctrl-C in the middle of a reply keeps its text', async () => {
  const project = await createProject({ script: [{ text: 'First words. Never sent.', chunk: 12, hangAfter: 1 }] });
  const terminal = openTerminal(project, ['Talk to me']);
  await terminal.shows('First words.');
  terminal.press('ctrl+c');
  await terminal.shows('Interrupted');
  expect(project.events().find(({ type }) => type === 'assistant.message')).toMatchObject({
    text: 'First words.',
    stop: 'interrupted',
  });
});

test('backing out of a question that a running call raised stops the turn', async () => {
  const other = await startSite((_request, response) => response.end('never read'));
  const site = await startSite((_request, response) => response.writeHead(302, { location: other.url }).end());
  const project = await createProject({ script: [{ tool: 'web', args: { url: site.url } }, { text: 'Went on.' }] });
  const terminal = openTerminal(project, ['run', 'Read it']);
  await terminal.answer(site.url, 'up', 'enter');
  await terminal.answer(other.url, 'escape');
  expect((await terminal.done).code).toBe(130);
  expect(project.server.requests).toHaveLength(1);
  expect(project.results()).toMatchObject([{ text: 'Stopped by the user.' }]);
});

test('a conversation has one writer; the other is offered follow or fork', async () => {
  const project = await createProject();
  await startAndWait(project);
  expect(await stateOf(project)).toBe('running');
  const { code, error } = await project.cli(['resume']);
  expect([code, error.code]).toEqual([1, 'locked']);
  expect(error.error).toMatch(/status \w+ -f.*fork/);

  const fork = (await project.cli(['fork'])).json;
  expect((await project.cli(['resume', fork.id, '-y'])).json.answer).toBe('Done.');
  expect(project.read('log')).toBe('one\ntwo\n');
});

test('a journal cut in mid-record and resumed twice keeps every whole record', async () => {
  const project = await createProject();
  await project.run([{ shell: 'echo é' }, { text: 'One.' }]);
  const whole = project.events();
  appendFileSync(project.journalPath(), '{"type":"user.message","text":"cut é');
  truncateSync(project.journalPath(), project.read(project.journalPath(), null).length - 1);

  project.server.load([{ text: 'Two.' }, { text: 'Three.' }]);
  expect((await project.cli(['resume', 'go on'])).json.answer).toBe('Two.');
  expect((await project.cli(['resume', 'and again'])).json.answer).toBe('Three.');
  expect(project.events().slice(0, whole.length)).toEqual(whole);
});

test('the draft that a kill leaves beside a file is cleared on resume, and a saved copy is kept and named', async () => {
  const project = await createProject();
  await project.run([{ tool: 'write', args: { path: 'src/a.txt', content: 'a' } }, { text: 'Done.' }]);
  const events = project.events();
  const untilKill = events.slice(
    0,
    events.findIndex(({ type }) => type === 'tool.finished'),
  );
  project.write(project.journalPath(), untilKill.map((event) => `${JSON.stringify(event)}\n`).join(''));
  project.write('src/.devstation-abc123.tmp', 'half');
  project.write('src/.devstation-def456.saved', 'whole');
  const { stderr } = await project.cli(['resume', '--output', 'human']);
  expect(readdirSync(project.path('src')).sort()).toEqual(['.devstation-def456.saved', 'a.txt']);
  for (const told of [stderr, project.results()[0].text]) expect(told).toContain('.devstation-def456.saved');
});

test('a run saved at an approval goes on with -y, and a note drops the waiting call', async () => {
  const project = await createProject();
  const script = (name) => [{ tool: 'write', args: { path: `../${name}`, content: 'x' } }, { text: 'Done.' }];
  const { code, json } = await project.run(script('first'));
  expect([code, json.outcome, json.approval.tool]).toEqual([10, 'needs-approval', 'write']);
  expect(await stateOf(project)).toBe('needs-approval');
  expect((await project.cli(['resume'])).code).toBe(10);
  expect((await project.cli(['resume', '-y'])).code).toBe(0);
  expect(project.read('../first')).toBe('x');

  await project.run(script('second'));
  expect((await project.cli(['resume', 'leave it', '-y'])).code).toBe(0);
  expect(existsSync(project.path('../second'))).toBe(false);
});

test('resuming finished work repeats its receipt and spends nothing', async () => {
  const project = await createProject();
  const { json } = await project.run([{ text: 'Done.' }]);
  expect((await project.cli(['resume'])).json).toEqual(json);
  expect(project.server.requests).toHaveLength(1);
});

test('a model chosen with --model stays with the conversation', async () => {
  const project = await createProject();
  await project.run([{ text: 'One.' }, { text: 'Two.' }], '--model', 'other-model');
  await project.cli(['resume', 'go on']);
  expect(project.server.requests.map(({ body }) => body.model)).toEqual(['other-model', 'other-model']);
});
