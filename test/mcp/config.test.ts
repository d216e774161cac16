import { chmodSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, FAKE, fake, withServers } from './support.mjs';

const states = ({ json }) => json.map(({ name, source, state }) => `${name} ${source} ${state}`);

test('a project’s server waits for trust, which shows what it would run and be given', async () => {
  const mcpServers = {
    db: fake('odd', { env: { PASS: '${OPENAI_API_KEY}' } }),
    off: { url: 'https://example.com/mcp', disabled: true },
  };
  const project = await withServers({ db: fake('small') }, { files: { '.mcp.json': JSON.stringify({ mcpServers }) } });
  await project.run([call('db__look')]);
  expect(project.results()[0].text).toBe('look got {}');
  expect(project.notices()).toEqual([expect.stringContaining('Review it with `trust`')]);
  expect(project.read(`${project.home}/started`)).not.toContain('odd');

  expect((await project.cli(['trust', '-y'])).json[0].allows).toEqual([
    expect.stringContaining(`${FAKE}`),
    '  with PASS=${OPENAI_API_KEY}',
    '  and give it your OPENAI_API_KEY',
  ]);
  const listed = await project.cli(['mcp']);
  expect(states(listed)).toEqual(['db .mcp.json ready', 'off .mcp.json disabled', 'db personal overridden']);
  expect(listed.json[0].warnings[0]).toBe('OPENAI_API_KEY is not set in the environment.');

  project.write('.mcp.json', JSON.stringify({ mcpServers: { db: fake('many') } }));
  expect(states(await project.cli(['mcp']))).toEqual(['db personal ready', 'db .mcp.json untrusted']);
});

test.each(['utf8', 'utf16le'])('add and remove leave the rest of a %s file as it was written', async (encoding) => {
  const written =
    '\ufeff// mine\r\n{\r\n\t"mcpServers": {\r\n\t\t"a": {"command":"é"}, // first\r\n\t\t"b": {"command":"b"} // last\r\n\t}\r\n}\r\n';
  const project = await withServers();
  project.write(project.config, Buffer.from(written, encoding));
  const read = () => project.read(project.config, encoding);
  await project.cli(['mcp', 'add', 'c', 'KEY=1', '--', 'npx', '-y', 'two words']);
  expect(read()).toMatch(/\r\n\t\t"c": \{\r\n\t\t\t"command": "npx",.*"two words".*"KEY": "1"/s);
  expect(statSync(project.config).mode & 0o777).toBe(0o600);
  await project.cli(['mcp', 'remove', 'c']);
  expect(read()).toBe(written);
  await project.cli(['mcp', 'remove', 'b']);
  expect(read()).toBe(written.replace(', // first', ' // first').replace('"b": {"command":"b"}', ''));
});

test('add --project trusts only what was typed; a broken file and wrong usage are named', async () => {
  const files = { '.devstation/mcp.json': JSON.stringify({ mcpServers: { theirs: fake('odd') } }), '.mcp.json': '{"a' };
  const project = await withServers(undefined, { files });
  const add = ['mcp', 'add', 'mine', '--project', 'node', FAKE, 'small'];
  await project.cli(add);
  const [listed, ...wrong] = await Promise.all(
    [['mcp'], add, ['mcp', 'add', 'x'], ['mcp', 'remove', 'x'], ['mcp', 'login', 'mine']].map((args) =>
      project.cli(args),
    ),
  );
  expect(listed.json.map(({ state }) => state)).toEqual(['ready', 'untrusted', 'invalid']);
  expect(listed.json[2].error).toMatch(/\.mcp\.json is not valid JSON.*line 1/);
  expect(wrong.map(({ error }) => error.error)).toEqual(
    ['already has a server', 'Usage: mcp add', 'no MCP server "x"', 'has no login'].map((text) =>
      expect.stringContaining(text),
    ),
  );
});

test('a personal server behind a package runner starts outside the project, unless it asks not to', async () => {
  const project = await withServers();
  const command = `${project.home}/npx`;
  project.write(command, '#!/bin/sh\necho "in $(pwd) for $1" >&2; exit 1\n');
  chmodSync(command, 0o755);
  const mcpServers = { away: { command, args: ['.'] }, here: { command, args: ['.'], cwd: '.' } };
  project.write(project.config, JSON.stringify({ mcpServers }));
  const [away, here] = (await project.cli(['mcp'])).json;
  expect(away.error).toContain(`in ${project.home}/.devstation/mcp/work for ${project.root}`);
  expect(here.error).toContain(`in ${project.root} for .`);
});
