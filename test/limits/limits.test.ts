// The cheap rows of docs/limits.md, each crossed with a small heap.
import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalogueOf } from '../../src/tools/mcp/catalogue.ts';
import { namedPaths } from '../../src/tools/mcp/named-paths.ts';
import { edit, read, resultsOf, search } from '../support/calls.mjs';
import { CRASH, cappedProject, MB, many, nested } from './capped.mjs';

const servers = (count) =>
  JSON.stringify({ mcpServers: Object.fromEntries(many(count, (n) => [`s${n}`, { command: 'true' }])) });
const skill = (body) => ({ '../home/.devstation/skills/big/SKILL.md': `---\ndescription: Big\n---\n${body}` });

const RUN = ['run', 'hi', '--output', 'human'];
const CONFIG = '.devstation/config.json';
const IMPORTS = Object.fromEntries(many(7, (n) => [n ? `${n}.md` : 'AGENTS.md', `@${n + 1}.md`]));

test.each([
  ['the size of settings', { [CONFIG]: 4000 * MB }, ['config'], 'at most 8 MB'],
  ['the nesting of settings', { [CONFIG]: `{"deny":${nested(200_000)}}` }, ['config'], 'nested'],
  ['the nesting of MCP servers', { '.mcp.json': `{"mcpServers":${nested(200_000)}}` }, ['mcp'], 'nested'],
  ['the number of MCP servers', { '.mcp.json': servers(101) }, ['mcp'], '100'],
  ['the size of instructions', { 'AGENTS.md': 4000 * MB }, RUN, '256 kB'],
  ['the depth of imports', IMPORTS, RUN, '4 files deep'],
  ['the size of a skill', skill('x'.repeat(MB)), ['run', '/big'], '256 kB'],
  ['the commands of a skill', skill('!`true`\n'.repeat(31)), ['run', '/big'], '30 commands'],
  ['the size of the memory', { '.devstation/memory.md': 4000 * MB }, ['memory'], '1 MB'],
  ['the size of a dotenv file', { big: 'A=1\n'.repeat(100_000) }, ['env', 'create', 'a', '--from', 'big'], '256 kB'],
  ['the size of a value', {}, ['env', 'create', 'a', '--set', `A=${'x'.repeat(100_001)}`], '100 kB'],
  ['the length of a goal', {}, ['schedule', 'add', 'x'.repeat(100_001), '--name', 'a', '--at', '9am'], '100,000'],
  ['the number of tries', {}, [...RUN, '--tries', '17', '--check', 'true'], '16'],
])('past %s, the limit is named', async (_, files, args, named) => {
  const project = await cappedProject(files);
  project.server.load([{ text: 'Done.' }]);
  const { stdout, stderr, signal } = await project.cli(args);
  expect(signal).toBe(null);
  expect(stdout + stderr).toContain(named);
  expect(stdout + stderr).not.toMatch(CRASH);
});

test('past the limit of a tool, the model is told and the turn goes on', async () => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489', 'hex');
  const project = await cappedProject({ 'big.txt': 65 * MB, 'big.png': png, 'hits.txt': 'hit\n'.repeat(100_000) });
  truncateSync(project.path('big.png'), 2000 * MB);
  const rows = [
    [edit('big.txt', 'a', 'b'), '64 MB'],
    [read('big.png'), '3.75 MB'],
    [read('a/'.repeat(3000)), '4,096 characters'],
    [search({ pattern: 'hit', path: 'hits.txt' }), '200'],
    [{ shell: `echo ${'x'.repeat(100_000)}` }, '100 kB'],
    [{ shell: `${'eval '.repeat(17)}true` }, 'too deeply nested'],
    [{ tool: 'plan', args: { items: many(101, (n) => ({ text: `${n}`, status: 'done' })) } }, 'first 100'],
    [{ tool: 'remember', args: { note: 'x'.repeat(1001) } }, '1000 characters'],
  ];
  const results = await resultsOf(
    project,
    rows.map(([call]) => call),
  );
  expect(results.map(({ text }) => text.slice(-400))).toEqual(rows.map(([, named]) => expect.stringContaining(named)));
});

test('an MCP schema nested without end costs only its tool, and such arguments are refused', () => {
  const deep = JSON.parse(nested(100_000));
  const { tools, skipped } = catalogueOf('s', [{ name: 'deep', inputSchema: { deep } }, { name: 'sound' }]);
  expect([tools.map(({ original }) => original), skipped]).toEqual([['sound'], [expect.stringContaining('deep: ')]]);
  expect(() => namedPaths({ deep }, '/')).toThrow('more than 200 levels');
});
