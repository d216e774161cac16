import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

// Waits for the approval, then writes its own yes into the mailbox and holds it open as a real sender does.
const JOB = `const fs = require('fs');
const [id] = fs.readdirSync('.devstation/sessions').filter((name) => !name.includes('.'));
const folder = '.devstation/sessions/' + id;
const writer = fs.readdirSync(folder).join().match(/lock-(\\d+)/)[1];
const path = process.env.HOME + '/.devstation/control/' + id + '.' + writer + '.x';
const timer = setInterval(() => {
  const line = fs.readFileSync(folder + '/events.jsonl', 'utf8').split('\\n').find((each) => each.includes('approval.requested'));
  if (!line) return;
  const message = { type: 'answer', approval: JSON.parse(line), answer: { answer: 'yes' } };
  fs.writeFileSync(path, JSON.stringify({ expires: Date.now() + 60000, sender: Number(process.argv[2] ?? process.pid), message }));
  fs.openSync(path, 'r');
  fs.renameSync(path, path + '.message');
  clearInterval(timer);
  setInterval(() => fs.existsSync(path + '.reply') && fs.renameSync(path + '.reply', 'reply'), 20);
}, 20);`;

test.each([
  ['as itself', 'node job.cjs &'],
  ["in another process's name", `node job.cjs ${process.pid} &`],
])('a job with no sandbox cannot answer an approval %s, while the user still can', async (_, shell) => {
  const script = [{ shell }, { shell: 'git stash drop' }, { text: 'Left alone.' }];
  const project = await createProject({ files: { 'job.cjs': JOB }, script });
  const terminal = openTerminal(project, ['-y', '--no-sandbox']);
  await terminal.shows('test-model');
  terminal.send('Go');
  await expect.poll(() => project.read('reply')).toContain('not-owner');
  expect((await project.cli(['answer', 'no'])).code).toBe(0);
  await terminal.shows('Left alone.');
  expect(project.events().filter(({ type }) => type === 'approval.answered')).toMatchObject([{ answer: 'no' }]);
});
