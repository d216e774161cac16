import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { toolsOf } from '../support/model-server.mjs';
import { createProject } from '../support/project.mjs';

const { resolve } = createRequire(import.meta.url);

export const FAKE = fileURLToPath(new URL('fake-server.mjs', import.meta.url));
export const fake = (kind, more) => ({ command: 'node', args: [FAKE, kind], ...more });
export const real = (name, ...args) => ({
  command: 'node',
  args: [resolve(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
export const call = (name, args = {}) => ({ tool: `mcp__${name}`, args });
export const mcp = (args) => ({ tool: 'mcp', args });

/** A project with these personal servers. */
export async function withServers(mcpServers, options) {
  const project = await createProject({ git: false, ...options });
  const config = `${project.home}/.devstation/mcp.json`;
  const log = `${project.home}/started`;
  if (mcpServers) project.write(config, JSON.stringify({ mcpServers }));
  return Object.assign(project, {
    config,
    /** The process ids of the fake servers so far. */
    started: () => (existsSync(log) ? project.read(log).match(/\d+/g) : []),
    offered: () => toolsOf(project.server.main[0].body).filter(({ name }) => name.startsWith('mcp')),
    notices: (id) => project.events(id).flatMap(({ type, text }) => (type === 'notice' ? text : [])),
  });
}

export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
