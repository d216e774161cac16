import { existsSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { edit, write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';
import { openEditor } from './support.mjs';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const MCP_SERVER = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'));
const never = () => new Promise(() => {});

test('a turn shows its plan, diff and usage; another editor loads it, and /undo asks before it acts', async () => {
  const project = await createProject({
    files: { 'a.txt': 'one\ntwo\n' },
    settings: { contextWindow: 100_000 },
    script: [
      {
        text: 'Looking.',
        calls: [{ tool: 'plan', args: { items: [{ text: 'Edit', status: 'doing' }] } }, edit('a.txt', 'two', '2')],
      },
      { text: 'Changed it.', chunk: 3, usage: { input: 900, output: 100 } },
    ],
  });
  const first = await (await openEditor(project)).start();
  expect(await first.prompt('Use a digit')).toBe('end_turn');
  const diff = { type: 'diff', path: project.path('a.txt'), oldText: 'one\ntwo\n', newText: 'one\n2\n' };
  expect(first.text()).toBe('Looking.Changed it.');
  expect(first.text('user_message_chunk')).toBe('');
  expect(first.of('plan')).toMatchObject([{ entries: [{ content: 'Edit', status: 'in_progress' }] }]);
  expect(first.of('tool_call')).toMatchObject([{ kind: 'edit', locations: [{ path: diff.path }] }]);
  expect(first.of('tool_call_update')).toMatchObject([{ status: 'completed', content: [diff] }]);
  expect(first.of('usage_update').at(-1)).toMatchObject({ used: 1000, size: 100_000 });

  const second = await openEditor(project, { permit: () => '0' });
  second.id = first.id;
  await expect(second.call('session/load', { mcpServers: [] })).rejects.toThrow(/is open in another/);
  expect(await first.close()).toBe(0);
  expect((await second.call('session/list')).sessions).toMatchObject([{ sessionId: first.id, title: 'Use a digit' }]);
  await second.call('session/load', { mcpServers: [] });
  expect([second.text('user_message_chunk'), second.text()]).toEqual(['Use a digit', 'Looking.Changed it.']);
  expect(second.of('tool_call_update')).toEqual(first.of('tool_call_update'));

  await second.prompt('/undo');
  expect(second.of('available_commands_update')[0].availableCommands.map(({ name }) => name)).toContain('undo');
  expect(second.questions).toHaveLength(1);
  expect(project.read('a.txt')).toBe('one\ntwo\n');
  expect(project.server.requests).toHaveLength(2);
});

test("images, files, unsaved text and the editor's MCP servers reach the model", async () => {
  const project = await createProject({
    files: { 'on disk.txt': 'saved words', '.env': 'KEY=private' },
    script: [{ tool: 'mcp__files__list_directory', args: { path: '.' } }, { text: 'Seen.' }],
  });
  const server = { name: 'files', command: process.execPath, args: [MCP_SERVER, project.root], env: [] };
  const editor = await (await openEditor(project, { permit: () => '1' })).start([server]);
  const uri = (name) => pathToFileURL(project.path(name)).href;
  await expect(editor.prompt({ type: 'resource_link', name: 'env', uri: uri('.env') })).rejects.toThrow(
    /Nothing was sent/,
  );
  await expect(editor.prompt({ type: 'image', mimeType: 'image/png', data: 'AAAA' })).rejects.toThrow(/damaged/);
  await editor.prompt(
    'Compare',
    { type: 'resource_link', name: 'on disk.txt', uri: uri('on disk.txt') },
    { type: 'resource', resource: { uri: uri('new.txt'), text: 'unsaved words' } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  );
  const { raw } = project.server.requests[0];
  for (const part of ['Compare on disk.txt new.txt', 'saved words', 'unsaved words', PIXEL])
    expect(raw).toContain(part);
  expect(raw).not.toContain('private');
  expect(project.results()[0].text).toContain('[FILE] on disk.txt');
  expect(await editor.close()).toBe(0);
});

test('modes decide what asks, and only an offered yes allows', async () => {
  const project = await createProject();
  const answers = ['no', 'made-up', 'always'];
  const editor = await (await openEditor(project, { permit: () => answers.shift() })).start();
  async function isWritten(path) {
    project.server.load([write(path, 'x\n'), { text: 'Done.' }]);
    await editor.prompt('Write');
    return existsSync(project.path(path));
  }
  expect([await isWritten('../a'), await isWritten('../a'), await isWritten('../a')]).toEqual([false, false, true]);
  expect(editor.questions[0].options.map(({ kind }) => kind)).toEqual(['allow_once', 'allow_always', 'reject_once']);
  expect(editor.questions[0].toolCall.content[1]).toMatchObject({ type: 'diff', oldText: null, newText: 'x\n' });
  await editor.call('session/set_mode', { modeId: 'plan' });
  expect(await isWritten('b')).toBe(false);
  await expect(editor.call('session/set_mode', { modeId: 'wild' })).rejects.toThrow(/normal, auto or plan/);
  expect(editor.of('current_mode_update')).toMatchObject([{ currentModeId: 'plan' }]);
  expect(editor.questions).toHaveLength(3);
});

test('a terminal can answer and undo, and a cancel ends a question or a reply', async () => {
  const project = await createProject({
    script: [{ calls: [write('in', 'x'), write('../out', 'x')] }, { text: 'Done.' }],
  });
  const editor = await (await openEditor(project, { permit: never })).start();
  const turn = editor.prompt('Write');
  await expect.poll(() => editor.questions.length).toBe(1);
  await expect(editor.prompt('Again')).rejects.toThrow(/A turn is running/);
  expect((await project.cli(['answer', 'yes'])).code).toBe(0);
  expect(await turn).toBe('end_turn');
  expect(project.read('../out')).toBe('x');
  expect((await project.cli(['status'])).json).toMatchObject({ id: editor.id, state: 'idle' });

  project.server.load([write('../other', 'x'), { text: 'A long reply', chunk: 2, hangAfter: 2 }]);
  for (const isUnderWay of [() => editor.questions.length === 2, () => editor.text().endsWith('A lo')]) {
    const stopped = editor.prompt('More');
    await expect.poll(isUnderWay).toBe(true);
    await editor.cancel();
    expect(await stopped).toBe('cancelled');
  }
  expect(existsSync(project.path('../other'))).toBe(false);

  expect((await project.cli(['undo', '-y'])).error.code).toBe('locked');
  await editor.call('session/close');
  expect((await project.cli(['undo', '-y'])).code).toBe(0);
  expect(existsSync(project.path('in'))).toBe(false);
});

test('an editor that goes away mid-turn leaves an interrupted conversation', async () => {
  const project = await createProject({ script: [{ text: 'A long reply', chunk: 2, hangAfter: 2 }] });
  const editor = await (await openEditor(project)).start();
  editor.prompt('Go').catch(() => {});
  await expect.poll(() => editor.text()).toBe('A lo');
  expect(await editor.close()).toBe(0);
  expect(project.events().at(-1)).toMatchObject({ type: 'turn.ended', outcome: 'interrupted' });
});

test('a malformed message gets an error and changes nothing', async () => {
  const project = await createProject({
    env: { DEVSTATION_PROVIDER: '', DEVSTATION_BASE_URL: '', DEVSTATION_API_KEY: '', DEVSTATION_MODEL: '' },
  });
  const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const here = { cwd: project.root, mcpServers: [] };
  const lines = [
    '{"jsonrpc":',
    '[]',
    request(1, 'no/such', {}),
    request(2, 'session/prompt', { sessionId: 5 }),
    request(3, 'session/prompt', { sessionId: 'nobody', prompt: [] }),
    request(4, 'session/new', { ...here, cwd: 'relative' }),
    request(5, 'session/load', { ...here, sessionId: '../../x' }),
    request(6, 'session/new', here),
  ];
  const { child, output, done } = project.start(['acp'], { input: null });
  child.stdin.write(`\ufeff${request(7, 'initialize', { protocolVersion: 99 })}\r\n`);
  await expect.poll(() => output.stdout).toContain('\n');
  child.stdin.on('error', () => {}).write(`${lines.join('\n\n')}\n`);
  const replies = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  await expect.poll(() => replies().length).toBe(lines.length + 1);
  const codes = replies()
    .sort((a, b) => a.id - b.id)
    .map(({ error, result }) => error?.code ?? result.protocolVersion);
  expect(codes).toEqual([-32700, -32600, -32601, -32602, -32002, -32602, -32002, -32000, 1]);
  child.stdin.write('x'.repeat(33 * 2 ** 20));
  expect(await done).toMatchObject({ code: 1, error: { code: 'protocol' } });
  expect(existsSync(project.path('.devstation'))).toBe(false);
});
