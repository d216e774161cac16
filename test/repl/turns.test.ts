import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { cursorLine, held, idle, openSession } from './support.mjs';

const plan = (...texts) => ({ tool: 'plan', args: { items: texts.map((text) => ({ text, status: 'todo' })) } });

test('Enter steers the running turn and Tab queues for after it', async () => {
  const first = held({ tool: 'read', args: { path: '.' } });
  const { terminal, sent } = await openSession({ script: [first.step, { text: 'One.' }, { text: 'Two.' }] });
  terminal.send('start');
  await sent(1);
  terminal.press('afterwards', 'tab', 'use tabs', 'enter');
  await terminal.shows('next step › use tabs\n  queued › afterwards');
  first.release();
  expect((await sent(2)).at(-1).content).toContain('use tabs');
  expect(JSON.stringify(await sent(2))).not.toContain('afterwards');
  expect((await sent(3)).at(-1).content).toBe('afterwards');
  await terminal.shows('Two.');
  expect(terminal.text().match(/use tabs/g)).toHaveLength(1);
});

test.each(['escape', 'ctrl+c'])('%s stops the turn and its command, and nothing typed is lost', async (key) => {
  const { project, terminal } = await openSession({
    args: ['-y'],
    script: [{ shell: 'echo up$((1 + 1)); sleep 600' }],
  });
  terminal.send('start');
  await terminal.shows('up2');
  terminal.press('steering', 'enter', 'queued', 'tab', 'draft');
  await terminal.shows('next step › steering');
  terminal.press(key);
  await terminal.shows('› steering\n  queued\n  draft');
  expect(project.events().at(-1)).toMatchObject({ type: 'turn.ended', outcome: 'interrupted' });
  expect(project.server.requests).toHaveLength(1);
});

test('Shift+Tab and Ctrl-O cycle the mode, also in the middle of a turn', async () => {
  const reply = held({ tool: 'write', args: { path: 'a.txt', content: 'x' } });
  const { project, terminal, sent } = await openSession({ script: [reply.step] });
  terminal.send('start');
  await sent(1);
  terminal.press('shift+tab');
  await terminal.shows('auto mode');
  terminal.press('ctrl+o');
  await terminal.shows(/── .*plan mode/);
  reply.release();
  await sent(2);
  expect(existsSync(project.path('a.txt'))).toBe(false);
  terminal.send('/plan');
  await terminal.hides(/── .* mode/);
});

test('plan mode ends with the checklist and a question: No, feedback, then y', async () => {
  const script = [plan('Look'), { text: 'A plan.' }, { text: 'Same plan.' }, plan('Look', 'Test'), { text: 'Better.' }];
  script.push({ tool: 'write', args: { path: 'a.txt', content: 'x' } }, { text: 'Carried out.' });
  const { project, terminal, sent } = await openSession({ args: ['--plan'], script });
  terminal.send('plan it');
  await terminal.answer(/A plan\.\n\n□ Look\n[│\s]*◆ +Carry out this plan\?/, 'n');
  await idle(terminal);
  expect(terminal.screen()).toMatch(/── .*plan mode/);
  terminal.send('think again');
  await terminal.answer('Same plan.', 'up', 'enter');
  await terminal.answer('What should change?', 'add tests', 'enter');
  expect((await sent(4)).at(-1).content).toContain('add tests');
  await terminal.answer('Better.', 'y');
  await terminal.shows('Carried out.');
  expect(project.read('a.txt')).toBe('x');
  await terminal.hides(/── .*plan mode/);
});

test('a failing provider ends only the turn', async () => {
  const script = [{ status: 400, body: { error: { message: 'no such luck' } } }, { text: 'Back again.' }];
  const { terminal } = await openSession({ script });
  terminal.send('one');
  await terminal.shows('no such luck');
  await idle(terminal);
  terminal.send('two');
  await terminal.shows('Back again.');
});

test('with a provider that does not exist the session says so and stays', async () => {
  const project = await createProject({ provider: 'nonesuch' });
  const terminal = openTerminal(project);
  await terminal.shows(/no provider.*nonesuch/i);
  terminal.send('hello');
  await idle(terminal);
  terminal.send('/approve');
  await terminal.shows('auto mode');
});

test('200 lines stream into 24 rows with each line once, while typing and resizing to 10 columns', async () => {
  const lines = Array.from({ length: 200 }, (_, index) => `L${index}x`);
  const rest = held();
  const text = lines.map((line) => `- ${line}\n`).join('');
  const script = [{ text, chunk: 7, perSecond: 1000, hangAfter: 100, until: rest.step() }];
  const { terminal } = await openSession({ script, terminal: { columns: 80, rows: 24 } });
  terminal.send('go');
  await terminal.shows('L80x');
  terminal.type('hi');
  await cursorLine(terminal).toBe('› hi');
  terminal.resize(10, 24);
  await terminal.hides('test-model');
  rest.release();
  await terminal.shows('L199x');
  terminal.press('ctrl+u', 'ctrl+d');
  await terminal.done;
  expect(terminal.text().match(/L\d+x/g)).toEqual(lines);
  expect(terminal.raw).not.toMatch(/\x1b\[(2J|3J|\?1049h)/);
  // Nothing flickers: whatever is erased is erased inside a frame, which the terminal shows at once.
  expect(terminal.raw.replace(/\x1b\[\?2026h.*?\x1b\[\?2026l/gs, '')).not.toMatch(/\x1b\[\d?[JK]/);
});

test('/new forgets, and /resume searches, replays the end and goes on', async () => {
  const script = [{ text: 'About apples.' }, { text: 'About pears.' }];
  const { terminal, sent } = await openSession({ script });
  terminal.send('apples (red)');
  await terminal.shows('About apples.');
  terminal.send('/clear');
  await terminal.hides('apples');
  terminal.send('pears');
  expect(JSON.stringify(await sent(2))).not.toContain('apples');
  await idle(terminal);
  terminal.send('/resume');
  await terminal.answer(/\d +apples \(red\)/, '(re', 'enter');
  await expect.poll(terminal.screen).toMatch(/Resumed[\s\S]*› apples \(red\)\n\nAbout apples\./);
  terminal.send('more');
  expect((await sent(3)).slice(1).map(({ content }) => content)).toEqual(['apples (red)', 'About apples.', 'more']);
});

test('a conversation that is open elsewhere can be followed or forked', async () => {
  const { project, terminal } = await openSession({ script: [{ text: 'First.' }, { text: 'Watched.' }] });
  terminal.send('one');
  await terminal.shows('First.');
  const [id] = project.ids();
  const second = openTerminal(project);
  second.send(`/resume ${id}`);
  await second.answer('is open in another terminal', 'enter');
  await second.shows('First.');
  terminal.send('two');
  await second.shows('Watched.');
  second.press('escape');
  await idle(second);
  second.send(`/resume ${id}`);
  await second.answer(/Watched[\s\S]*is open in another terminal/, 'down', 'enter');
  await second.shows('(fork)');
  expect(project.ids()).toHaveLength(2);

  await idle(terminal);
  const journal = project.read(project.journalPath(id));
  const fromShell = openTerminal(project, ['resume', id]);
  await fromShell.answer('is open in another terminal', 'down', 'enter');
  await fromShell.shows('(fork)');
  fromShell.send('three');
  await fromShell.shows('The script has ended.');
  expect(project.read(project.journalPath(id))).toBe(journal);
});

test('/watch reports on another conversation, and /send to this one is a message', async () => {
  const { project, terminal } = await openSession({ script: [{ text: 'Mine.' }] });
  terminal.send('/watch');
  await terminal.shows('There is no other conversation here yet.');
  terminal.send('hello');
  await terminal.shows('Mine.');
  const [own] = project.ids();
  const { json } = await project.run([{ text: 'Theirs.' }, { text: 'Heard.' }]);
  terminal.send('/watch');
  await terminal.shows(`Theirs.\n\n${json.id} · idle (done)`);
  terminal.send(`/watch ${own}`);
  await terminal.shows('That is this conversation.');
  terminal.send('/send again');
  await terminal.shows('› /send again\n\n› again\n\nHeard.');
});

test('run streams its answer when one terminal shows everything, and shows it once', async () => {
  const rest = held();
  const text = 'First part.\n\nSecond part.';
  const project = await createProject({ script: [{ text, chunk: 13, hangAfter: 1, until: rest.step() }] });
  const terminal = openTerminal(project, ['run', 'talk']);
  await terminal.shows('First part.');
  rest.release();
  expect((await terminal.done).code).toBe(0);
  expect(terminal.text()).toBe(`› talk\n\n${text}`);
});
