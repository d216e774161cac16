import { symlinkSync } from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { resultsOf } from '../support/calls.mjs';
import { API_KEY } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { LONG_NAME } from './fake-server.mjs';
import { call, fake, isRunning, mcp, real, withServers } from './support.mjs';

const namesOf = (tools) => tools.map(({ name }) => name);

test('a small set is offered on the first run, passes the gate, and later starts only when called', async () => {
  const project = await withServers({ db: fake('small') });
  const run = await project.run([call('db__look', { id: null }), call('db__change')]);
  expect(namesOf(project.offered())).toEqual(['mcp__db__look', 'mcp__db__change', 'mcp']);
  expect(run.code).toBe(10);
  expect(project.results()[0].text).toBe('look got {"id":null}');
  expect((await project.cli(['resume', '-y'])).code).toBe(0);
  expect(project.results()[1].text).toBe('change got {}');

  await project.run([{ text: 'No tools needed.' }]);
  expect(project.offered().length).toBe(3);
  expect(project.started().length).toBe(2);
  expect(project.started().filter(isRunning)).toEqual([]);
});

test('a call through `mcp` meets the same modes, rules and hooks', async () => {
  const hooks = { beforeTool: [{ match: 'mcp__hooked__*', command: 'cat; exit 2' }] };
  const servers = { db: fake('small'), denied: fake('small'), hooked: fake('small') };
  const project = await withServers(servers, { settings: { deny: ['mcp__denied'], hooks } });
  const tools = ['mcp__db__look', 'mcp__db__change', 'mcp__denied__look', 'mcp__hooked__look', 'mcp__db__nothing'];
  const results = await resultsOf(
    project,
    tools.map((tool) => mcp({ tool, arguments: { id: 1 } })),
    '--plan',
  );
  expect(results.map(({ text }) => text)).toEqual([
    'look got {"id":1}',
    expect.stringContaining('plan mode does not allow'),
    expect.stringContaining('deny rule'),
    expect.stringMatching(/user's hook.*"arguments":\{"id":1\}/),
    expect.stringContaining('There is no tool'),
  ]);
});

test('five servers and over 200 tools add under 1,000 tokens, and every tool can be found and called', async () => {
  const project = await withServers(undefined, { files: { 'a.txt': 'from the file' } });
  const tokens = () => encode(project.server.main[0].raw).length;
  await project.run([{ text: 'Hello.' }]);
  const bare = tokens();
  expect(project.offered()).toEqual([]);

  const mcpServers = { everything: real('everything'), files: real('filesystem', '.'), crm: fake('many') };
  project.write(project.config, JSON.stringify({ mcpServers: { ...mcpServers, db: fake('small'), odd: fake('odd') } }));
  await project.cli(['mcp']);
  const [found, refund, sum, image, file] = await resultsOf(project, [
    mcp({ query: 'refund a payment' }),
    mcp({ tool: 'payment_action_155', arguments: '{"id":"7"}' }),
    call('everything__get-sum', { a: 2, b: 3 }),
    call('everything__get-tiny-image'),
    call('files__read_text_file', { path: project.path('a.txt') }),
  ]);
  expect(tokens() - bare).toBeLessThan(1000);
  expect(found.text).toMatch(/^mcp__crm__payment_action_155: Refunds a payment.\narguments: .*"id"/);
  expect(refund.text).toBe('payment_action_155 got {"id":"7"}');
  expect(sum.text).toContain('is 5');
  expect(image.images).toMatchObject([{ mediaType: 'image/png' }]);
  expect(file.text).toBe('from the file');
});

test('odd tools are adapted, and bad ones, bad results and a crash harm nothing else', async () => {
  const env = { SERVICE_TOKEN: 'service-0123456789', GREETING: '${WORD} ${NOPE:-there}' };
  const project = await withServers({ odd: fake('odd', { env, toolTimeoutSeconds: 2 }) }, { env: { WORD: 'hi' } });
  const { json } = await project.cli(['mcp', 'odd']);
  expect(json.warnings).toEqual([expect.stringContaining('broken'), expect.stringContaining('without a name')]);
  const calls = ['tree', 'flood', 'bad_image', 'environment', 'grow', 'newcomer', 'hang', 'crash', 'either'];
  await project.run([{ tool: json.tools[0].name }, ...calls.map((name) => call(`odd__${name}`)), { text: 'Done.' }]);

  const offered = project.offered();
  expect(offered[0].name).toMatch(/^mcp__odd__reports_quarterly[\w-]{37}$/);
  expect(offered[1].schema.properties).toEqual({ id: { type: 'number' }, names: { type: 'array', items: {} } });
  expect(namesOf(offered)).not.toContain('mcp__odd__tree');
  const [long, tree, flood, image, environment, , newcomer, hang, crash, after] = project.results();
  expect([long.text, tree.text, newcomer.text]).toEqual([`${LONG_NAME} got {}`, 'tree got {}', 'newcomer got {}']);
  expect(flood.text.length).toBeLessThan(41_000);
  expect(flood.text).toContain('Ask the tool for less');
  expect([image.images, image.text]).toEqual([undefined, expect.stringContaining('damaged')]);
  expect(JSON.parse(environment.text)).toMatchObject({
    GREETING: 'hi there',
    SERVICE_TOKEN: expect.stringContaining('hidden'),
  });
  expect(environment.text).not.toMatch(new RegExp(`DEVSTATION_API_KEY|"WORD"|service-0|${API_KEY}`));
  expect(hang.text).toContain('did not answer within 2 s');
  expect(crash.text).toContain('exit code 3: Error: out of cheese');
  expect(after.text).toBe('either got {}');
});

test('lists of types and choices among numbers are written as Gemini takes them', async () => {
  const project = await withServers({ db: fake('loose') }, { provider: 'gemini' });
  project.server.configure({ dialect: 'gemini' });
  await project.cli(['mcp']);
  expect((await project.run([{ text: 'Hello.' }])).code).toBe(0);
  expect(project.offered()[0].schema.properties.size).toEqual({
    description: 'How many.',
    anyOf: [{ type: 'integer', description: 'One of [1,2].' }, { type: 'null' }],
  });
});

test('servers that fail or never start are named, are waited for once, and do not outlive a kill', async () => {
  const project = await withServers({ stuck: fake('silent'), gone: { command: 'no-such-program' }, bad: { args: [] } });
  expect((await project.run([{ text: 'Hello.' }])).code).toBe(0);
  expect(project.notices()).toEqual([
    expect.stringContaining('bad: its entry needs a "command" or a "url"'),
    'MCP server gone: the command "no-such-program" was not found.',
    expect.stringContaining('stuck: it is still starting'),
  ]);
  expect(project.started().filter(isRunning)).toEqual([]);

  const before = project.started().length;
  project.server.load([call('stuck__anything')]);
  const { child } = project.start(['run', 'Again', '-y']);
  await expect.poll(() => project.started().length).toBe(before + 2);
  child.kill('SIGKILL');
  await expect.poll(() => project.started().filter(isRunning)).toEqual([]);
  expect(
    project
      .ids()
      .flatMap(project.notices)
      .filter((text) => text.includes('stuck')).length,
  ).toBe(1);
});

test('in the session the prompt comes before any server, and a server added there can be used', async () => {
  const project = await withServers(
    { db: fake('small') },
    { script: [call('new__change', { id: 4 }), { text: 'Changed.' }] },
  );
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  terminal.send(`/mcp add new A="b c" -- node "${fake('modern').args[0]}" modern`);
  await terminal.shows('Added new');
  expect(project.started()).toEqual([]);
  expect(JSON.parse(project.read(project.config)).mcpServers.new).toEqual(fake('modern', { env: { A: 'b c' } }));
  terminal.send('/mcp');
  await terminal.shows(/new +ready +2 tools: look, change/);
  const started = project.started().length;
  terminal.send('Change it');
  await terminal.answer(/mcp__new__change.*\{"id":4\}/s, 'y');
  await terminal.shows('Changed.');
  expect(project.results()[0].text).toBe('change got {"id":4}');
  expect(project.started().length).toBe(started);
  terminal.send('/exit');
  await terminal.done;
  expect(project.started().filter(isRunning)).toEqual([]);
});

test('a server that never starts holds up neither the prompt nor an answer, and its state is shown', async () => {
  const project = await withServers(
    { stuck: fake('silent', { startupTimeoutSeconds: 1 }) },
    { script: [{ text: 'Hello.' }] },
  );
  const terminal = openTerminal(project);
  await terminal.shows('test-model');
  expect(project.started()).toEqual([]);
  terminal.send('Hi');
  await terminal.shows('Hello.');
  terminal.send('/mcp stuck');
  await terminal.shows(/stuck +failed.*did not answer within 1 s/s);
});

test('a file server is held to the rules for credentials and denied paths', async () => {
  const files = { '.env': 'A=correct-horse', 'private/a.txt': 'correct-horse', 'process.txt': 'plain' };
  const project = await withServers({ fs: real('filesystem', '.') }, { files, settings: { deny: ['read(private)'] } });
  symlinkSync('.env', project.path('link'));
  const reading = (path) => call('fs__read_text_file', { path });
  const searching = call('fs__search_files', { path: '.', pattern: 'process.env' });
  const [plain, denied, code] = await resultsOf(
    project,
    [reading('process.txt'), reading('private/a.txt'), searching],
    '-y',
  );
  expect([plain.text, denied.text, code.isError]).toEqual(['plain', expect.stringContaining('deny rule'), undefined]);
  for (const secret of [reading('.env'), mcp({ tool: 'read_multiple_files', arguments: { paths: ['link'] } })]) {
    const { code, json } = await project.run([secret], '-y');
    expect([code, json.approval.reason]).toEqual([10, 'reads credentials (.env)']);
  }
  expect(project.server.requests.filter(({ raw }) => raw.includes('correct-horse'))).toEqual([]);
});
