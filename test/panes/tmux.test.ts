import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { API_KEY, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { putOnPath, startTmux } from './tmux.mjs';

const ODD = `a b;'"$(touch x) #{pane_id};`;

function held(step) {
  const gate = { release() {} };
  const released = new Promise<void>((resolve) => (gate.release = resolve));
  return { ...gate, step: () => released.then(() => step) };
}

test('outside a multiplexer it says what is missing, and changes nothing', async () => {
  const project = await createProject();
  await project.run([{ text: 'Done.' }]);
  for (const args of [['pane'], ['fork', '--pane'], ['diff', '--overlay', '--json']]) {
    const { error } = await project.cli(args);
    expect(error).toMatchObject({ code: 'no-multiplexer', error: expect.stringMatching(/tmux or Zentty/) });
  }
  expect(project.ids()).toHaveLength(1);
  const half = await project.cli(['pane', 'list'], { env: { ZENTTY_PANE_ID: 'p1' } });
  expect(half.error.error).toMatch(/without ZENTTY_CLI_BIN, .*ZENTTY_PANE_TOKEN/);
});

test('split, send and read keep every argument as text', async () => {
  const project = await createProject();
  const tmux = startTmux(project);
  mkdirSync(project.path(ODD));
  const env = { DEVSTATION_HOME: join(project.home, ODD) };
  const command = ['sh', '-c', 'printf "[%s]" "$@"; echo; cat >typed', 'sh', ';', ODD];
  const { json } = await tmux.cli(['-C', ODD, 'pane', 'split', '--down', '--', ...command], env);
  expect(json).toEqual({ pane: '%1' });
  await tmux.shows('%1', `[;][${ODD}]`);
  expect(readdirSync(join(env.DEVSTATION_HOME, 'panes'))).toEqual([]);

  tmux.run('set-option', '-w', 'synchronize-panes', 'on');
  const before = tmux.screen('%0');
  await tmux.cli(['pane', 'send', '1', '--', `-l Enter é\n${ODD}`]);
  await expect.poll(() => project.read(join(ODD, 'typed'))).toBe(`-l Enter é\n${ODD}\n`);
  expect(tmux.screen('%0')).toBe(before);
  expect(tmux.run('list-buffers')).toBe('');
  expect((await tmux.cli(['pane', 'read', '%1', '--lines', '2'])).json.text).toBe(`-l Enter é\n${ODD}`);
  expect((await tmux.cli(['pane', 'list'])).json.panes).toMatchObject([
    { id: '%0', own: true },
    { id: '%1', own: false, folder: project.path(ODD) },
  ]);

  for (const [code, ...args] of [
    ['unknown-pane', 'read', '#{pane_id};'],
    ['own-pane', 'send', '%0', 'ls'],
    ['usage', 'send', '%1', 'a\x1b[201~'],
    ['usage', 'grid', '5x5'],
  ]) {
    expect((await tmux.cli(['pane', ...args])).error.code).toBe(code);
  }
});

test('send refuses a session that is mid-turn or asking, and /fork --pane leaves it running', async () => {
  const reply = held({ shell: 'git commit --allow-empty -m more' });
  const project = await createProject({ script: [reply.step, { text: 'Left out.' }, { text: 'In the copy.' }] });
  const tmux = startTmux(project);
  const pane = tmux.session('First task');
  await expect.poll(() => project.server.main.length).toBe(1);
  expect(tmux.title(pane)).toBe('● First task · devstation');
  expect((await tmux.cli(['pane', 'send', pane, 'more'])).error.code).toBe('pane-busy');

  tmux.type(pane, '/fork --pane');
  await tmux.shows(pane, 'opens in a new pane');
  await expect.poll(() => tmux.title('%2')).toBe('First task (fork) · devstation');
  reply.release();
  await tmux.shows(pane, /Allow this\?.*Enter chooses/s);
  expect((await tmux.cli(['pane', 'send', pane, 'y'])).error.code).toBe('pane-asking');
  tmux.run('send-keys', '-t', pane, 'n');
  await tmux.shows(pane, 'Left out.');

  tmux.type(pane, '/resume');
  await tmux.shows(pane, 'Resume which conversation?');
  expect((await tmux.cli(['pane', 'send', pane, 'y'])).error.code).toBe('pane-asking');

  // A message, never a command.
  expect((await tmux.cli(['pane', 'send', '%2', '/approve on'])).code).toBe(0);
  await tmux.shows('%2', 'In the copy.');
  expect(project.server.main.at(-1).raw).toMatch(/First task.*\/approve on/);
  expect(tmux.run('display-message', '-p', '-t', '%2', '#{pane_start_command}')).not.toContain(API_KEY);
});

test('grid starts a worktree conversation in each pane', async () => {
  const project = await createProject({ script: [write('new.txt', 'new\n'), { text: 'Written.' }] });
  const tmux = startTmux(project);
  expect((await tmux.cli(['pane', 'grid', '2x2'], { DEVSTATION_JOB_TEST: '1' })).error.code).toBe('not-owner');
  const { panes } = (await tmux.cli(['pane', 'grid', '2x2'])).json;
  const corners = tmux.run('list-panes', '-t', panes[0], '-F', '#{pane_at_top}#{pane_at_left}').split('\n');
  expect(corners.sort()).toEqual(['00', '01', '10', '11']);
  for (const pane of panes) await expect.poll(() => tmux.title(pane)).toBe('project · devstation');
  expect(project.git('worktree', 'list').trim().split('\n')).toHaveLength(5);
  await tmux.cli(['pane', 'send', panes[3], 'Write a file']);
  await tmux.shows(panes[3], 'Written.');
  expect(existsSync(project.path('new.txt'))).toBe(false);
});

test('a grid that does not fit leaves no window behind', async () => {
  const tmux = startTmux(await createProject());
  tmux.run('set-option', '-g', 'default-size', '12x2', ';', 'set-option', 'default-size', '12x2');
  expect((await tmux.cli(['pane', 'grid', '4x4'])).error.error).toMatch(/no space.*Enlarge the window/);
  expect(tmux.run('list-panes', '-a', '-F', '#{pane_id}')).toBe('%0');
});

test('diff --overlay floats the diff until q', async () => {
  const project = await createProject();
  await project.run([write('new.txt', 'a floating line\n'), { text: 'Done.' }]);
  const tmux = startTmux(project);
  const terminal = tmux.attach();
  await terminal.shows('[0]');
  expect((await tmux.cli(['diff', '--overlay', '--json'])).json).toEqual({ overlay: true });
  await terminal.shows(/│.*a floating line/);
  terminal.type('q');
  await terminal.hides('a floating line');
});

test("the agent is asked each time, and reaches neither its own pane nor the user's", async () => {
  const commands = [
    'devstation pane split',
    'devstation pane send %2 "devstation pause; devstation pane send %1 hello"',
    'devstation pane send %1 y',
    'devstation pane send %0 ls',
  ];
  const project = await createProject({ script: [...commands.map((shell) => ({ shell })), { text: 'Finished.' }] });
  putOnPath(project);
  const tmux = startTmux(project);
  tmux.run('set-option', '-g', 'default-shell', '/bin/sh');
  project.write(join(project.home, '.profile'), `PATH='${project.env.PATH}'\n`);
  const pane = tmux.session('-y', 'Use panes');
  await expect.poll(() => project.server.main.length).toBe(1);
  for (const command of commands) {
    const asked = () => project.events().findLast(({ type }) => type === 'approval.requested');
    await expect.poll(asked).toMatchObject({ subject: command, critical: true });
    await project.cli(['answer', 'yes']);
  }
  await tmux.shows(pane, 'Finished.');
  expect(project.results().map(({ text }) => text)).toEqual([
    expect.stringContaining('"pane":"%2"'),
    expect.stringContaining('"pane":"%2"'),
    expect.stringContaining('own-pane'),
    expect.stringContaining('not-owner'),
  ]);
  await tmux.shows('%2', /cannot\sanswer,\ssteer\sor\spause.*Not sent/s);
  expect(project.server.main).toHaveLength(5);
});

test('a notification passes through tmux in the dialect of the terminal outside', async () => {
  const reply = held({ text: 'Done.' });
  const project = await createProject({ script: [reply.step], settings: { notifyAfter: 0 } });
  const tmux = startTmux(project);
  tmux.run('set-option', '-g', 'allow-passthrough', 'on');
  tmux.run('set-hook', '-g', 'after-display-message', 'set-option -g @asked yes');
  const terminal = tmux.attach();
  await terminal.shows('[0]');
  terminal.type('\x1bP>|WezTerm 2024\x1b\\');
  tmux.session('A long task');
  await expect.poll(() => tmux.run('show-options', '-gqv', '@asked')).toBe('yes');
  reply.release();
  await expect.poll(() => terminal.raw).toContain('\x1b]777;notify;devstation: A long task;Done after');
});

test('a stopped tmux server holds up neither a turn nor the exit', async () => {
  const project = await createProject({ script: [{ text: 'Done.', delayMs: 1200 }], settings: { notifyAfter: 0 } });
  const tmux = startTmux(project);
  process.kill(tmux.pid, 'SIGSTOP');
  const terminal = openTerminal(project, ['run', 'A task'], { env: tmux.env });
  expect((await terminal.done).code).toBe(0);
  expect(readdirSync(join(project.home, '.devstation/panes/live'))).toEqual([]);
});
