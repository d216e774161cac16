import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { shellTool } from '../../src/tools/shell.ts';
import { API_KEY, createProject } from '../support/project.mjs';
import { uniqueSleep } from './support.mjs';

const call = (args) => ({ tool: 'shell', args });
const texts = (project) => project.results().map(({ text }) => text);

test('its description stays small', () => {
  expect(encode(JSON.stringify(shellTool.spec)).length).toBeLessThan(125);
});

test('reports exit codes, timeouts and commands that it cannot run', async () => {
  const project = await createProject();
  const script = [
    { shell: 'echo no; exit 3' },
    call({ command: 'sleep 600', timeout: 0.1 }),
    { shell: ' ' },
    { shell: 'echo \0' },
    { shell: `echo ${'x'.repeat(100_000)}` },
  ];
  await project.run(script, '-y');
  expect(project.results()).toMatchObject([
    { text: 'no\n[Exit code 3.]', isError: true, summary: 'exit 3', command: { exitCode: 3 } },
    { text: expect.stringContaining('Stopped after 0.1 s'), isError: true, command: { exitCode: null } },
    { text: expect.stringContaining('empty') },
    { text: expect.stringContaining('NUL') },
    { text: expect.stringContaining('100 kB') },
  ]);
});

test('the model starts a server, reaches it, reads its log and stops it, with no question', async () => {
  const server = `require('http').createServer((q, r) => { console.log('asked'); r.end('hello'); }).listen(4321);`;
  const client = `const get = () => fetch('http://127.0.0.1:4321').then((r) => r.text()).then(console.log, get); get();`;
  const project = await createProject({ files: { 'server.js': server, 'client.js': client } });
  const { code } = await project.run([
    call({ command: 'node server.js', background: true }),
    { shell: 'node client.js' },
    () => ({ tool: 'read', args: { path: /Log: (\S+)\./.exec(texts(project)[0])[1] } }),
    { shell: 'kill %1' },
    { shell: 'cat .devstation/sessions/*/output/1.log' },
  ]);
  expect(code).toBe(0);
  expect(texts(project)).toEqual(
    ['kill %1', 'hello', 'asked', 'has ended', 'Ended, exit code 143'].map((text) => expect.stringContaining(text)),
  );
});

test.each([
  ['SIGKILL', []],
  ['SIGKILL', ['--no-sandbox']],
  ['SIGINT', []],
])('nothing outlives devstation after %s %j', async (signal, flags) => {
  const { sleep, count } = uniqueSleep();
  const script = [{ shell: `${sleep} & echo ok` }, { shell: `setsid ${sleep} & ${sleep}` }];
  const project = await createProject({ script, settings: { allow: ['sleep', 'setsid'] } });
  const { child } = project.start(['run', 'Wait', '-y', ...flags]);
  await expect.poll(count).toBe(3);
  child.kill(signal);
  await expect.poll(count).toBe(0);
});

test('Ctrl-C keeps what the command had printed', async () => {
  const { sleep, count } = uniqueSleep();
  const project = await createProject({ script: [{ shell: `echo begun; ${sleep} | ${sleep}` }] });
  const { child, done } = project.start(['run', 'Wait']);
  await expect.poll(count).toBe(2);
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  expect([texts(project), count()]).toEqual([[expect.stringMatching(/^begun\n.*Interrupted/s)], 0]);
});

test('200 MB of output leaves memory flat', async () => {
  const project = await createProject();
  const peaks = [];
  const measured = (step) => () => {
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024);
    return step;
  };
  project.server.load([
    { shell: 'true' },
    measured({ shell: 'echo first; yes 0123456789 | head -c 200000000; echo last' }),
    measured({ text: 'Done.' }),
  ]);
  const { child, done } = project.start(['run', 'Print', '-y']);
  await done;
  expect(peaks[1] - peaks[0]).toBeLessThan(60);
  expect(texts(project)[1]).toMatch(/^first\n.*left out.*last\n\[The first 8 MB of the output are in \S+\]$/s);
});

test.each([[[]], [['--no-sandbox']]])("neither our key nor the project's .env reaches a command %j", async (flags) => {
  const files = {
    '.env': 'FROM_DOTENV=1\n',
    'show.js': 'console.log(Object.keys(process.env).join())',
    'a.txt': API_KEY,
  };
  const project = await createProject({ files, env: { COPY: `Bearer ${API_KEY}` }, settings: { allow: ['node'] } });
  await project.run([{ shell: 'node show.js; cat a.txt' }], '-y', ...flags);
  expect(texts(project)[0]).toMatch(/HOME.*secret hidden/s);
  expect(texts(project)[0]).not.toMatch(/API_KEY|COPY|FROM_DOTENV/);
  expect(readFileSync(project.journalPath(), 'utf8')).not.toContain(API_KEY);
});

test('a blocked command is told how to ask, and asking waits for the user', async () => {
  const project = await createProject({
    files: { 'save.js': `require('fs').writeFileSync(process.env.HOME + '/a', '')` },
  });
  const { code } = await project.run([{ shell: 'node save.js' }, call({ command: 'node save.js', outside: true })]);
  expect(texts(project)[0]).toContain('outside: true');
  expect(code).toBe(10);
  expect(existsSync(`${project.home}/a`)).toBe(false);
});

test('without bubblewrap, only a read-only command runs unasked', async () => {
  const project = await createProject({ git: false });
  project.env.PATH = dirname(project.home);
  const { code } = await project.run([{ shell: 'echo hello' }, { shell: 'make' }]);
  expect(texts(project)).toEqual([expect.stringContaining('hello')]);
  expect(code).toBe(10);
});

test('a run with no command starts no sandbox', async () => {
  const project = await createProject();
  expect((await project.run([{ text: 'Hello.' }])).code).toBe(0);
  expect(existsSync(`${project.home}/.devstation/sandbox`)).toBe(false);
});
