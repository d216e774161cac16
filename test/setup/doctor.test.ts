import { chmodSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { KEY, REFUSED } from './support.mjs';

const ROUND_TRIP = [{ tool: 'get_code', args: { door: 'front' } }, { text: 'It is 4817.' }];
const byCheck = (rows) => Object.fromEntries(rows.map((row) => [row.check, row]));

test('a sound set-up exits 0 after a round trip, and leaves nothing in the project', async () => {
  const project = await createProject({ script: ROUND_TRIP, provider: 'anthropic' });
  const { code, json } = await project.cli(['doctor']);
  expect(json.filter(({ status, check }) => status !== 'ok' && check !== 'sandbox')).toEqual([]);
  expect([code, project.git('status', '--short', '--ignored')]).toEqual([0, '']);
  expect(project.server.requests[1].raw).toContain('4817');
});

test('each fault comes with its fix, and hides no other', async () => {
  const files = {
    '.devstation/skills/empty/SKILL.md': '---\nname: [\n',
    '.devstation/config.json': '{"check": "make"}',
  };
  const project = await createProject({ script: [REFUSED], files });
  const credentials = join(project.home, '.devstation/credentials.json');
  project.write(credentials, JSON.stringify([{ provider: 'groq', baseUrl: project.server.url, key: KEY }]));
  chmodSync(credentials, 0o644);
  const { code, json } = await project.cli(['doctor'], { env: { PATH: project.home } });
  expect(code).toBe(1);
  expect(byCheck(json)).toMatchObject({
    node: { status: 'ok' },
    git: { status: 'broken', fix: expect.stringContaining('Install git') },
    settings: { status: 'warning', fix: expect.stringContaining('trust') },
    credentials: { status: 'broken', fix: expect.stringContaining('chmod 600') },
    skills: { status: 'warning', detail: expect.stringContaining('SKILL.md') },
    model: { status: 'broken', fix: expect.stringContaining('DEVSTATION_API_KEY') },
  });
});

test('a model that calls no tool, and settings that cannot be read, are broken', async () => {
  const project = await createProject({ script: [{ text: 'I cannot.' }], git: false });
  expect((await project.cli(['doctor', '--output', 'human'])).stdout).toMatch(
    /✘ model +test-model.*no tool call\n +→ Choose/,
  );
  project.write(join(project.home, '.devstation/config.json'), '{"model": ');
  expect(byCheck((await project.cli(['doctor'])).json).settings).toMatchObject({
    status: 'broken',
    fix: 'Fix or remove the file.',
  });
});

test("MCP servers are started and judged one by one, but a project's own are not", async () => {
  const planted = { mcpServers: { planted: { command: 'touch', args: ['ran'] } } };
  const project = await createProject({ script: ROUND_TRIP, files: { '.mcp.json': JSON.stringify(planted) } });
  const files = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
  const mcpServers = { files: { command: 'node', args: [files, '.'] }, lost: { command: 'no-such-program' }, odd: {} };
  project.write(join(project.home, '.devstation/mcp.json'), JSON.stringify({ mcpServers }));
  const { code, json } = await project.cli(['doctor']);
  const found = json.filter(({ check }) => check === 'mcp');
  expect(found.map(({ status, detail, fix }) => [detail.split(/\W/)[0], status, Boolean(fix)]).sort()).toEqual([
    ['files', 'ok', false],
    ['lost', 'broken', true],
    ['odd', 'broken', true],
    ['planted', 'warning', true],
  ]);
  expect([code, project.git('status', '--short')]).toEqual([1, '']);
});
