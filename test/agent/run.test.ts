import { cpSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

const PROVIDERS = ['openai-compatible', 'openai', 'anthropic'];

describe.each(PROVIDERS)('over %s', (provider) => {
  test('fixes a failing test and writes a true receipt', async () => {
    const project = await createProject({ provider, settings: { price: { input: 2, output: 10, cacheRead: 1 } } });
    cpSync(new URL('../../fixtures/projects/total', import.meta.url), project.root, { recursive: true });
    project.git('add', '-A');
    project.git('commit', '-qm', 'Add the project');
    const edit = { path: 'src/total.js', old_string: 'item.price;', new_string: 'item.price * item.quantity;' };
    const usage = { input: 1000, cached: 400, output: 100 };

    const { code, json } = await project.run(
      [
        { shell: 'node --test', reasoning: 'See it fail first.', usage },
        { tool: 'read', args: { path: 'src/total.js' }, usage },
        { tool: 'edit', args: edit, usage },
        { shell: 'node --test', usage },
        { text: 'Fixed the total.', usage },
      ],
      '-y',
    );

    expect(code).toBe(0);
    expect(json).toEqual({
      id: project.ids()[0],
      outcome: 'done',
      answer: 'Fixed the total.',
      steps: 5,
      files: [{ path: 'src/total.js', change: 'modified', added: 1, removed: 1 }],
      commands: [
        { command: 'node --test', exitCode: 1, afterLastEdit: false },
        { command: 'node --test', exitCode: 0, afterLastEdit: true },
      ],
      usage: { input: 5000, cached: 2000, output: 500, costUsd: 0.013 },
    });
    expect(project.git('status', '--porcelain')).toBe(' M src/total.js\n');
    expect(statSync(project.journalPath()).mode & 0o777).toBe(0o600);
  });

  test('each request extends the last across resumes and changes of mode', async () => {
    const project = await createProject({ provider, files: { 'a.txt': 'a\n' } });
    const read = { tool: 'read', args: { path: 'a.txt' }, reasoning: 'Look.' };
    project.server.load([read, { text: 'One.' }, read, { text: 'Two.' }, read, { text: 'Three.' }]);
    await project.cli(['run', 'First']);
    await project.cli(['resume', 'now make a plan', '--plan']);
    await project.cli(['resume', 'now do it', '-y']);

    const withoutCacheMarks = (key, value) => (key === 'cache_control' ? undefined : value);
    const parts = project.server.requests.map(({ body }) =>
      [body.tools, body.system ?? body.instructions, ...(body.messages ?? body.input)].map((part) =>
        JSON.stringify(part, withoutCacheMarks),
      ),
    );
    expect(parts).toHaveLength(6);
    for (const [index, earlier] of parts.slice(0, -1).entries()) {
      expect(parts[index + 1].slice(0, earlier.length)).toEqual(earlier);
    }
    expect(project.server.requests[2].raw).toContain('Plan mode is on');
    expect(project.server.requests[4].raw).toContain('Plan mode is off');
  });
});

test('human output keeps the answer alone on stdout', async () => {
  const project = await createProject();
  const { stdout, stderr } = await project.run(
    [{ shell: 'echo hello' }, { text: 'All \x1b[2Jdone.' }],
    '--output',
    'human',
  );
  expect(stdout).toBe('All ␛[2Jdone.\n');
  expect(stderr).toContain('echo hello');
});

test('an unknown price is null, never 0', async () => {
  const project = await createProject();
  expect((await project.run([{ text: 'Hi.' }])).json.usage.costUsd).toBeNull();
});

test('a bad call gets a result that says how to mend it, and the rest of the reply runs', async () => {
  const project = await createProject({ files: { 'a.txt': 'alpha\n' } });
  const calls = [
    { tool: 'teleport', args: {} },
    { tool: 'read', args: '{"path": "a.txt"' },
    { tool: 'read', args: { file: 'a.txt' } },
    { tool: 'Read', args: { file_path: 'a.txt', offset: null, limit: '5' } },
  ];
  await project.run([{ calls }, { text: 'Done.' }]);
  expect(project.results().map(({ text }) => text)).toEqual([
    expect.stringMatching(/no tool "teleport".*read, search/),
    expect.stringContaining('not valid JSON'),
    expect.stringContaining('path is missing'),
    expect.stringContaining('alpha'),
  ]);
});

test('reads in one reply start together, and a write waits for them', async () => {
  const project = await createProject({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } });
  const calls = [
    { tool: 'search', args: { pattern: 'a' } },
    { tool: 'read', args: { path: 'b.txt' } },
    { tool: 'write', args: { path: 'c.txt', content: 'c\n' } },
  ];
  await project.run([{ calls }, { text: 'Done.' }]);
  const order = project
    .events()
    .flatMap(({ type, tool }) => (type.startsWith('tool.') ? `${type.slice(5)} ${tool}` : []));
  expect(order).toEqual([
    'started search',
    'started read',
    'finished search',
    'finished read',
    'started write',
    'finished write',
  ]);
});

test('an answer cut by the output limit is continued and joined', async () => {
  const project = await createProject();
  const { json } = await project.run([{ text: 'The first half ', stop: 'length' }, { text: 'and the second.' }]);
  expect(json.answer).toBe('The first half and the second.');
});

test('empty replies are not taken for success', async () => {
  const project = await createProject();
  const { code, json } = await project.run([{ text: '' }, { text: '' }, { text: '' }]);
  expect([code, json.outcome]).toEqual([1, 'error']);
  expect(json.error).toContain('empty replies');
});

describe('piped text', () => {
  test.each([
    ['UTF-8', Buffer.from('TypeError: café\n')],
    ['UTF-16 with CRLF', Buffer.from('\ufeffTypeError: café\r\n', 'utf16le')],
  ])('in %s joins the goal', async (_, input) => {
    const project = await createProject({ script: [{ text: 'Seen.' }] });
    await project.cli(['run', 'Explain this'], { input });
    expect(project.server.requests[0].body.messages.at(-1).content).toBe('Explain this\n\nTypeError: café');
  });

  test('is the goal when there is no other', async () => {
    const project = await createProject({ script: [{ text: 'Seen.' }] });
    await project.cli(['run'], { input: 'Say hi\n' });
    expect(project.server.requests[0].body.messages.at(-1).content).toBe('Say hi');
  });

  test('an open, silent stdin is not waited for', async () => {
    const project = await createProject({ script: [{ text: 'Hi.' }] });
    expect((await project.cli(['run', 'hi'], { input: null })).json.answer).toBe('Hi.');
  });

  test('that comes late still reaches the model', async () => {
    const project = await createProject();
    const { child, done } = project.start(['run', 'Explain this'], { input: null });
    const pipeNow = () =>
      new Promise((resolve) => child.stdin.end('late words', () => resolve({ shell: 'sleep 0.2' })));
    project.server.load([pipeNow, { text: 'Seen.' }]);
    await done;
    expect(project.server.requests.at(-1).raw).toContain('late words');
  });

  test('over the limit is refused', async () => {
    const project = await createProject();
    const { code, error } = await project.cli(['run', 'Explain'], { input: Buffer.alloc(11 * 2 ** 20, 'x') });
    expect([code, error.code]).toEqual([1, 'too-large']);
    expect(project.server.requests).toEqual([]);
  });
});
