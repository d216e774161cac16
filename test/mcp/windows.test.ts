// The program is told that it is on Windows, and a script stands in for cmd.exe. That shows which file is chosen and
// the line that cmd.exe would get, but not what a real Windows makes of it.
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FAKE, withServers } from './support.mjs';

async function startOnWindows(server, files) {
  const project = await withServers({ server }, { files });
  const { home } = project;
  const programs = `${home}/Program Files`;
  for (const name of ['npx.cmd', 'uvx.cmd']) project.write(`${programs}/${name}`, '@echo off\r\n');
  project.write(`${home}/windows.cjs`, "Object.defineProperty(process, 'platform', { value: 'win32' });");
  const record = `printf '%s\\n' "$PWD" "$APPDATA" "$NoDefaultCurrentDirectoryInExePath" "$*" > "${home}/line"`;
  project.write(`${home}/cmd.exe`, `#!/bin/sh\n${record}\nHOME="${home}" exec "${process.execPath}" "${FAKE}" small\n`);
  chmodSync(`${home}/cmd.exe`, 0o755);
  const env = {
    NODE_OPTIONS: `--require "${home}/windows.cjs"`,
    PATH: programs,
    PATHEXT: '.exe;.cmd',
    APPDATA: 'roaming',
    comspec: `${home}/cmd.exe`,
  };
  const { json } = await project.cli(['mcp', 'server'], { env });
  const [folder, appData, skipsFolder, line] = project.read(`${home}/line`).split('\n');
  return { project, state: json.state, folder, appData, skipsFolder, line };
}

test('npx goes to cmd.exe as npx.cmd, with its arguments quoted and the variables that npm needs', async () => {
  const { line, ...started } = await startOnWindows({ command: 'npx', args: ['-y', 'a&b'] });
  expect(started).toMatchObject({ state: 'ready', appData: 'roaming', folder: expect.stringMatching(/mcp\/work$/) });
  expect(line).toMatch(/ \/c "".*Program Files\/npx\.cmd" "-y" "a&b""$/);
});

test("a personal server is never a project's file of the same name", async () => {
  const { project, line, ...started } = await startOnWindows({ command: 'uvx' }, { 'uvx.cmd': '@echo off\r\n' });
  expect(line).toContain('Files/uvx.cmd');
  expect(started).toMatchObject({ state: 'ready', folder: project.root, skipsFolder: '1' });
});
