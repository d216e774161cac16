import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

test('fields written as null count as absent, and a timeout may be written as text', async () => {
  const entry = { command: 'true', url: null, args: null, env: null, cwd: null, toolTimeoutSeconds: '20' };
  const mcpServers = { lenient: entry, wrong: { ...entry, toolTimeoutSeconds: 'soon' } };
  const project = await createProject({ git: false, files: { '.mcp.json': JSON.stringify({ mcpServers }) } });
  expect((await project.cli(['mcp'])).json).toMatchObject([{ state: 'untrusted' }, { state: 'invalid' }]);
});
