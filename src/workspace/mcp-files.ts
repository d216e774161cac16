import { join } from 'node:path';
import { personalFolder, type Workspace } from '../host/paths.ts';

export type McpFile = { path: string; source: string; isProject: boolean };

export const personalMcpFile = (): McpFile => ({
  path: join(personalFolder(), 'mcp.json'),
  source: 'personal',
  isProject: false,
});

/** In order of precedence. */
export function mcpFiles({ root, state, project = root }: Workspace): McpFile[] {
  const personal = personalMcpFile();
  const projects = [
    { path: join(state, 'mcp.json'), source: '.devstation/mcp.json', isProject: true },
    { path: join(project, '.mcp.json'), source: '.mcp.json', isProject: true },
  ];
  // In the home folder, the project's file is the personal one.
  return [...projects.filter(({ path }) => path !== personal.path), personal];
}
