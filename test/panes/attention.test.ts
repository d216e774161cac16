import { expect, test } from 'vitest';
import { dialectOf } from '../../src/terminal/attention-sequences.ts';
import { API_KEY, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const GHOSTTY = { TERM_PROGRAM: 'ghostty', TERM_PROGRAM_VERSION: '1.2.0' };
const plan = { tool: 'plan', args: { items: ['done', 'doing'].map((status) => ({ text: 'A step', status })) } };

const sequences = ({ raw }, start) =>
  [...raw.matchAll(/\x1b\]([^\x07]*)\x07/g)].flatMap(([, body]) => (start.test(body) ? body : []));

test('the session shows its state in the title and the progress bar, notifies, and gives the title back', async () => {
  const project = await createProject({
    script: [plan, { shell: 'git commit --allow-empty -m more' }, { text: 'Committed.' }],
    settings: { notifyAfter: 0 },
  });
  const terminal = openTerminal(project, [], { env: GHOSTTY });
  terminal.emulator.write('\x1b]2;mine\x07');
  const titles = [];
  terminal.emulator.options.windowOptions = { pushTitle: true, popTitle: true };
  terminal.emulator.onTitleChange((title) => titles.push(title));
  await expect.poll(() => titles).toContain('project · devstation');
  expect(terminal.raw.indexOf('\x1b]')).toBeGreaterThan(terminal.raw.indexOf('─'));
  terminal.send('Commit');
  await expect.poll(() => terminal.raw).toContain('\x1b]9;devstation: Commit · Needs approval: git commit');
  await terminal.answer('Allow this?', 'y');
  await expect.poll(() => terminal.raw).toContain('\x1b]9;devstation: Commit · Done after');
  terminal.send('/exit');
  await terminal.done;
  expect(titles.slice(-7)).toEqual([
    ...['● Commit', '● 1/2 Commit', '▲ 1/2 Commit', '● 1/2 Commit', 'Commit'].map((title) => `${title} · devstation`),
    '',
    'mine',
  ]);
  expect([...new Set(sequences(terminal, /^9;4;/))]).toEqual(['9;4;3;0', '9;4;1;50', '9;4;4;50', '9;4;0;0']);
});

test('run strips control characters and secrets, and a short turn does not notify', async () => {
  const project = await createProject({ settings: { notifyAfter: 600 } });
  const terminal = openTerminal(project, ['run', `a\x07\x1b]0;b\x9c\u202e ${API_KEY}`], { env: GHOSTTY });
  await terminal.done;
  expect(sequences(terminal, /^(?!9;4;)/).slice(-2)).toEqual([
    '2;a ]0;b <U+202E> [secret hidden by devstation] · devstation',
    '2;',
  ]);
  expect(sequences(terminal, /^9;(?!4;)/)).toEqual([]);
});

test.each([
  ['the setting is off', { attention: false }, []],
  ['the output is JSON', {}, ['--json']],
])('there is none of it when %s', async (_, settings, flags) => {
  const project = await createProject({ settings: { notifyAfter: 0, ...settings } });
  const terminal = openTerminal(project, ['run', 'A task', ...flags], { env: GHOSTTY });
  expect((await terminal.done).code).toBe(0);
  expect(terminal.raw).not.toMatch(/\x1b\]|\x07|\x1b\[2[23];2t/);
});

test.each([
  [{ TERM: 'linux' }, false, false, 'bell'],
  [{ TERM: 'xterm-256color', TERM_PROGRAM: 'Apple_Terminal' }, true, false, 'bell'],
  [{ TERM: 'xterm-kitty' }, true, false, 'osc9'],
  [{ TERM: 'foot' }, true, false, 'osc777'],
  [{ TERM_PROGRAM: 'WezTerm', WT_SESSION: '1' }, true, false, 'osc777'],
  [{ TERM_PROGRAM: 'iTerm.app', TERM_PROGRAM_VERSION: '3.5.14' }, true, false, 'osc9'],
  [{ TERM_PROGRAM: 'iTerm.app', TERM_PROGRAM_VERSION: '3.6.10' }, true, true, 'osc9'],
  [{ TERM_PROGRAM: 'ghostty' }, true, false, 'osc9'],
  [{ WT_SESSION: '1' }, true, true, 'bell'],
  [{ ...GHOSTTY, TERM: 'screen' }, true, false, 'bell'],
])('a terminal with %o gets only what it reads', (env, title, progress, notification) => {
  expect(dialectOf(env)).toEqual({ title, progress, notification });
});
