// Protected paths that do not exist yet, while a background job is running.
import { existsSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchShell, uniqueSleep } from '../shell/support.mjs';
import { write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';

const onCue = (script) => `until [ -f go ]; do sleep 0.02; done; ${script}`;
const notices = (project) => project.events().flatMap(({ type, text }) => (type === 'notice' ? text : []));

test('a job that creates one between commands is ended, the file is set aside, and user and model are told', async () => {
  const { sleep, count } = uniqueSleep();
  const project = await createProject({ files: { 'job.sh': onCue(`echo planted > .mcp.json; ${sleep}`) } });
  await project.run([
    { shell: 'sh job.sh >/dev/null 2>&1 &' },
    async () => {
      project.write('go', '');
      await expect.poll(() => notices(project)).toHaveLength(1);
      expect([existsSync(project.path('.mcp.json')), count()]).toEqual([false, 0]);
      return { shell: 'echo next' };
    },
  ]);
  expect(project.read(`${/moved to (\S+)\. /.exec(notices(project)[0])[1]}/.mcp.json`)).toBe('planted\n');
  expect(project.results()[1].text).toMatch(/^next\n.*were ended.*\.mcp\.json can run code later/s);
});

test.each(['the next command', 'the end'])('what a job did just before %s is taken back too', async (moment) => {
  const { run, shell, path, write } = scratchShell({ before: 'ln -s env.sh .envrc' });
  await run(onCue('mkdir .vscode; ln -sfn other .envrc; touch done'), { background: true });
  write('project/go', '');
  await expect.poll(() => existsSync(path('project/done')), { interval: 2 }).toBe(true);
  await (moment === 'the end' ? shell.close() : run('true', { needs: ['outside'] }));
  expect([existsSync(path('project/.vscode')), readlinkSync(path('project/.envrc'))]).toEqual([false, 'env.sh']);
});

test('what is made with leave stays, and so does the job', async () => {
  const { sleep, count } = uniqueSleep();
  const project = await createProject();
  const { json } = await project.run(
    [
      { shell: `${sleep} &` },
      write('.vscode/a.json', '{}'),
      { shell: 'touch .envrc' },
      { shell: 'true' },
      () => ({ text: `${count()}` }),
    ],
    '-y',
  );
  expect(json.answer).toBe('1');
  expect([project.read('.vscode/a.json'), project.read('.envrc'), notices(project)]).toEqual(['{}', '', []]);
});

test("with no job running, a new file is the user's", async () => {
  const { run, shell, host, read } = scratchShell();
  await run('true');
  host('echo mine > .envrc');
  expect((await run('true')).notes).toEqual([]);
  await shell.close();
  expect(read('project/.envrc')).toBe('mine\n');
});
