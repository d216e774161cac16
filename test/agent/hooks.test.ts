import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const write = (path) => ({ tool: 'write', args: { path, content: 'text\n' } });
const notices = (project) => project.events().flatMap(({ type, text }) => (type === 'notice' ? text : []));

test('a hook before a tool sees the call and may refuse it', async () => {
  const command = 'if grep -q forbidden; then echo "not that one"; exit 2; fi';
  const project = await createProject({ settings: { hooks: { beforeTool: [{ match: 'write|edit', command }] } } });
  await project.run([
    { calls: [write('forbidden.txt'), write('fine.txt'), { shell: 'echo forbidden' }] },
    { text: 'Done.' },
  ]);
  expect(project.results().map(({ isError }) => Boolean(isError))).toEqual([true, false, false]);
  expect(project.results()[0].text).toContain('not that one');
  expect(existsSync(project.path('forbidden.txt'))).toBe(false);
});

test('a formatter runs on matching files, gets the name as text, and is undone with the edit', async () => {
  const afterEdit = [{ match: '*.js', command: 'echo formatted >> "$DEVSTATION_FILE"' }];
  const project = await createProject({ settings: { hooks: { afterEdit } } });
  const odd = 'src/$(touch owned) a.js';
  await project.run([{ calls: [write(odd), write('b.txt')] }, { text: 'Done.' }]);
  expect([project.read(odd), project.read('b.txt')]).toEqual(['text\nformatted\n', 'text\n']);
  expect(existsSync(project.path('owned'))).toBe(false);
  expect((await project.cli(['undo', '-y'])).code).toBe(0);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a hook stays in the sandbox unless it says outside', async () => {
  const turnEnd = [
    { command: 'echo in > ~/inside' },
    { command: 'echo $DEVSTATION_OUTCOME > ~/outside', outside: true },
  ];
  const project = await createProject({ settings: { hooks: { turnEnd } } });
  await project.run([{ text: 'Done.' }]);
  expect(existsSync(`${project.home}/inside`)).toBe(false);
  expect(project.read(`${project.home}/outside`)).toBe('done\n');
});

test('broken hooks are named with their cause and the run goes on', async () => {
  const broken = [{ command: 'no-such-program' }];
  const hooks = { beforeTool: [{ ...broken[0], match: 'shell' }], afterEdit: broken, turnEnd: broken };
  const project = await createProject({ settings: { hooks } });
  const { code } = await project.run([write('a.txt'), { shell: 'touch ran' }, { text: 'Done.' }]);
  expect(code).toBe(0);
  expect(notices(project)).toEqual(Array(3).fill(expect.stringMatching(/no-such-program.*127.*not found/)));
  expect(existsSync(project.path('ran'))).toBe(false);
});
