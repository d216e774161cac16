import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { putOnPath } from './tmux.mjs';
import { standInForZentty, TOKEN } from './zentty.mjs';

const plan = { tool: 'plan', args: { items: ['done', 'doing'].map((status) => ({ text: 'A step', status })) } };

test('status, progress and notifications arrive in order, and only the CLI gets the token', async () => {
  const command = `devstation pane read 2; echo "it's [$ZENTTY_PANE_TOKEN]"`;
  const project = await createProject({
    script: [plan, { shell: command }, { text: 'Done.' }],
    settings: { notifyAfter: 0 },
  });
  putOnPath(project);
  const zentty = standInForZentty(project);
  const terminal = openTerminal(project, ['run', "It's $(a task)"]);
  await expect.poll(() => zentty.calls().at(-1)?.args[0]).toBe('notify');
  await terminal.answer('Allow this?', 'y');
  await terminal.done;
  await expect.poll(() => zentty.events().at(-1).event).toBe('session.end');

  const events = zentty.events();
  expect(events.map(({ event }) => event).join(' ')).toMatch(
    /^session.start agent.idle (agent.running )+task.progress agent.needs-input agent.input-resolved agent.running agent.idle session.end$/,
  );
  for (const event of events) {
    expect(event).toMatchObject({ version: 1, agent: { name: 'devstation' }, session: { id: project.ids()[0] } });
  }
  expect(events[0]).toMatchObject({ agent: { pid: terminal.pid }, context: { workingDirectory: project.root } });
  expect(events.find(({ progress }) => progress).progress).toEqual({ done: 1, total: 2 });
  expect(events.find(({ state }) => state?.interaction).state.interaction).toEqual({ kind: 'approval', text: command });
  expect(zentty.calls().flatMap(({ args }) => (args[0] === 'notify' ? [args] : []))).toEqual([
    ['notify', '--title', "devstation: It's $(a task)", '--body', `Needs approval: ${command}`],
    ['notify', '--title', "devstation: It's $(a task)", '--body', expect.stringMatching(/^Done after/)],
  ]);
  expect(new Set(zentty.calls().map(({ token }) => token))).toEqual(new Set([TOKEN]));
  expect(project.results().at(-1).text).toMatch(/two \[secret hidden.*it's \[\]/s);
  expect(project.server.requests.at(-1).raw + project.read(project.journalPath())).not.toContain(TOKEN);
  expect(terminal.raw).not.toContain('\x1b]9;');
});

test('a new conversation ends the one before, and a killed session still ends', async () => {
  const project = await createProject();
  const zentty = standInForZentty(project);
  const terminal = openTerminal(project);
  const sessions = () => zentty.events().filter(({ event }) => event.startsWith('session.'));
  await expect.poll(sessions).toHaveLength(1);
  terminal.send('/new');
  await expect.poll(sessions).toHaveLength(3);
  process.kill(terminal.pid, 'SIGKILL');
  await expect.poll(sessions).toHaveLength(4);
  const [first, , second] = sessions().map(({ session }) => session.id);
  expect(sessions().map(({ event, session }) => `${event} ${session.id}`)).toEqual(
    [first, second].flatMap((id) => [`session.start ${id}`, `session.end ${id}`]),
  );
});

test.each([
  ['hangs', 'sleep 600'],
  ['fails', 'echo broken >&2; exit 1'],
])('a CLI that %s holds up neither the turn nor the exit', async (_, behaviour) => {
  const project = await createProject({ script: [plan, { text: 'All done.' }] });
  const zentty = standInForZentty(project, behaviour);
  const terminal = openTerminal(project, ['run', 'A task']);
  expect((await terminal.done).code).toBe(0);
  expect(terminal.text()).toContain('All done.');
  expect(terminal.text()).not.toContain('broken');
  await expect.poll(() => zentty.events()[0]?.event).toBe('session.start');
});

test('pane commands, forks and overlays go through the CLI', async () => {
  const project = await createProject();
  const zentty = standInForZentty(project);
  await project.run([write('new.txt', 'new\n'), { text: 'Done.' }]);
  expect(zentty.calls()).toEqual([]);
  const last = () => zentty.calls().at(-1).args;

  await project.cli(['pane', 'send', '2', '--', '--force; $(x)']);
  expect(last()).toEqual(['pane', 'send', 'pn_2', '--paste', '--', '--force; $(x)']);
  expect((await project.cli(['pane', 'send', '3', 'y'])).error.code).toBe('pane-busy');
  expect((await project.cli(['pane', 'send', 'pn_4', 'y'])).error.code).toBe('pane-asking');

  const fork = (await project.cli(['fork', '--pane'])).json;
  expect(fork.pane).toBe('pn_8');
  expect(last().slice(0, -1)).toEqual(['split', 'right', '--', '/bin/sh']);
  expect(zentty.script()).toContain(`'fork' '${fork.forkedFrom}' '--open'`);
  expect(zentty.script()).not.toContain(TOKEN);
  expect((await project.cli(['pane', 'grid', '1x2', '--plan'])).json.panes).toEqual(['pn_8', 'pn_9']);
  expect(last().slice(0, 4)).toEqual(['grid', '1x2', '--worklane-id', 'new']);
  expect(zentty.script()).toContain("'--worktree' '--plan'");
  await project.cli(['diff', '--overlay', '--id', fork.forkedFrom]);
  expect(last().slice(0, 3)).toEqual(['overlay', 'open', '--']);
});

test("the manifest's fork command opens a copy, and an edited manifest is not replaced unasked", async () => {
  const project = await createProject();
  const { id } = (await project.run([{ text: 'Done.' }])).json;
  const path = join(project.home, '.config/zentty/agents/devstation.json');
  await project.cli(['pane', 'install']);
  const { displayName, fork } = JSON.parse(project.read(path));
  expect(displayName).toBe('devstation');
  expect(id).toMatch(new RegExp(fork.sessionIdPattern));
  await openTerminal(project, fork.command.replace('{sessionId}', id).split(' ').slice(1)).shows('Do the task (fork)');

  project.write(path, '{"id":"mine"}');
  expect((await project.cli(['pane', 'install'])).error.code).toBe('needs-confirmation');
  expect(project.read(path)).toBe('{"id":"mine"}');
});
