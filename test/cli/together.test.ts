// Where commands, flags and the session meet.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { wrapSentences } from '../../src/command/sentences.ts';
import { projectWithKeychain, TOKEN } from '../environments/support.mjs';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const SKILL = { '.devstation/skills/tidy.md': '---\ndescription: Tidy up\n---\nTidy the files.\n' };

test.runIf(process.platform === 'linux')(
  "a fork keeps the original's environment and limits, but not its leave to go unconfined",
  async () => {
    const project = await projectWithKeychain();
    await project.cli(['env', 'create', 'ci', '--secret', `TOKEN=${TOKEN}`]);
    const script = [{ shell: 'echo $TOKEN > out.txt' }, { text: 'Done.' }];
    await project.run(script, '--env', 'ci', '--max-steps', '2', '--no-sandbox', '-y');
    const { id } = (await project.cli(['fork'])).json;

    const read = { tool: 'read', args: { path: 'out.txt' } };
    project.server.load([read, { shell: 'ls' }, { text: 'Done.' }]);
    expect((await project.cli(['send', id, 'Read it again'])).json.outcome).toBe('limit');
    expect(project.read('out.txt')).toContain(TOKEN);
    expect(project.server.requests.at(-1).raw).not.toContain(TOKEN);
    const terms = `${id}-${Date.parse(project.events(id)[0].ts)}.json`;
    expect(project.read(join(project.home, '.devstation/terms', terms))).not.toContain('no-sandbox');
  },
);

test("run's flags work before the command's name, on resume, on a skill and with no command", async () => {
  const project = await createProject({ files: SKILL });
  const finished = async (id) => (await project.cli(['watch', id, '--until-done', '--interval', '0.1'])).code;
  expect((await project.cli(['--tries', '2', 'run', 'Do it'])).error.error).toContain('--tries needs --check');
  expect((await project.cli(['status', '--tries', '2'])).error.error).toContain('--tries goes with `run`');
  expect((await project.cli(['repo', 'nonsense', 'Do it', '--worktree'])).error.error).not.toContain('--worktree');
  expect((await project.cli(['schedule', 'add', 'Do it', '--detach'])).error.error).toContain('takes no --detach');
  expect((await project.cli(['run', '-h', '--output', 'json'])).json.name).toBe('run');

  const plain = (await project.cli(['--detach', 'Do the task'])).stdout.trim();
  expect(await finished(plain)).toBe(0);
  expect((await project.cli(['resume', plain, 'Go on', '--worktree'])).error.code).toBe('no-worktree');

  const { id } = (await project.cli(['skill', 'tidy', '--worktree', '--detach'])).json;
  expect(await finished(id)).toBe(0);
  expect(project.server.requests.at(-1).raw).toContain('Tidy the files.');
  const { json } = await project.cli(['resume', id, 'Go on', '--worktree']);
  expect(json).toMatchObject({ outcome: 'done', branch: `devstation/${id}` });
  await openTerminal(project, ['sessions'], { columns: 80 }).shows(/\/skill tidy +done +just now +worktree: no change/);
});

test('in the session, a flag is obeyed or refused, and never ignored or stored as text', async () => {
  const project = await projectWithKeychain({ files: SKILL });
  await project.cli(['env', 'create', 'old']);
  const terminal = openTerminal(project);
  await terminal.shows('Say what to do');
  for (const [line, reply] of [
    ['/skill --plan tidy', '--plan has no effect inside the session'],
    ['/resume --budget 1', '--budget has no effect inside the session'],
    ['/config set check "npm test" --project', 'Set check to npm test in'],
    ['/env delete old -y', 'Deleted environment old.'],
    ['/env list', 'No environments yet'],
    ['/env create ci --set A=1', 'Environment ci'],
  ]) {
    terminal.send(line);
    await terminal.shows(reply);
  }
  expect(JSON.parse(project.read('.devstation/config.json'))).toEqual({ check: 'npm test' });
  expect(existsSync(join(project.home, '.devstation/config.json'))).toBe(false);
  expect(project.server.requests).toEqual([]);
});

test('on a terminal, sentences break between words, and commands and code stay whole', async () => {
  const project = await createProject({ git: false });
  await openTerminal(project, ['skill'], { columns: 40 }).shows(
    'No skills yet. Write one in\n.devstation/skills/NAME.md',
  );
  await openTerminal(project, ['nonsense'], { columns: 40 }).shows('There is no command\n"nonsense".');
  const whole = 'To go on: devstation resume k3f9x2\n  indented, as code is.';
  expect(wrapSentences(whole, 10)).toBe(whole);
});
