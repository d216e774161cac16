import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idle, messagesOf } from '../repl/support.mjs';
import { API_KEY, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { isAlive, scriptedAgent } from './support.mjs';

test('/model offers an installed agent first, keeps one connection, and switches back', async () => {
  const project = await createProject({ script: [{ text: 'From the model.' }] });
  const ask = { kind: 'execute', title: 'Harmless', rawInput: { command: 'node build.js' } };
  const agent = scriptedAgent(project, [
    [{ say: 'Building.' }, { ask }, { say: 'Built.' }],
    [{ say: API_KEY.slice(0, 15) }, { say: `${API_KEY.slice(15)} Again.` }],
  ]);
  const adapter = join(project.home, 'bin/codex-acp');
  project.write(adapter, `#!/bin/sh\nexec ${agent.command}\n`);
  chmodSync(adapter, 0o755);
  // Only this folder is searched, so that an agent on this computer is never started.
  const terminal = openTerminal(project, [], { env: { PATH: join(project.home, 'bin') } });
  async function send(line, expected) {
    await idle(terminal);
    terminal.send(line);
    await terminal.shows(expected);
  }
  await terminal.shows('test-model');
  terminal.send('/model');
  await terminal.answer(/1\.? +Codex/, 'enter');
  await terminal.shows('Using the agent codex');
  await send('Build it', 'node build.js');
  await terminal.answer('Allow this?', 'y');
  await terminal.shows('Built.');
  await send('Once more', 'Again.');
  expect(agent.prompts()).toEqual(['Build it\n', 'Once more\n']);
  expect(terminal.text().match(/does the work/g)).toHaveLength(1);
  expect(terminal.raw).not.toContain(API_KEY.slice(0, 15));
  await send('/compact', 'manages its own model');

  await send('/model test-model', 'Using test-model');
  expect(isAlive(agent.of('initialize')[0].pid)).toBe(false);
  await send('Your turn', 'From the model.');
  expect(JSON.stringify(await messagesOf(project, 1))).toMatch(/Build it.*node build.js.*Built.*Your turn/);
});
