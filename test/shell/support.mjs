// A shell over a scratch workspace and home, without the rest of the program.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { findWorkspace } from '../../src/host/paths.ts';
import { createShell } from '../../src/host/shell.ts';
import { HOME_CREDENTIALS } from '../../src/policy/credentials.ts';
import { HOME_PROTECTED_PATHS, PROTECTED_PATHS } from '../../src/policy/protected.ts';
import { scratchFolder } from '../support/project.mjs';

const guarded = { inWorkspace: PROTECTED_PATHS, inHome: HOME_PROTECTED_PATHS, credentials: HOME_CREDENTIALS };

/** What version managers need to find their toolchains once HOME has moved. */
export const TOOLCHAINS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
};
const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;

/** Paths in `files` start at the scratch folder, which holds `project` and `home`. */
export function scratchShell({ files = {}, sandbox = true, git = true, root: rootName = 'project', env, before } = {}) {
  const scratch = scratchFolder();
  const path = (name) => resolve(scratch, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode: 0o755 });
  };
  const all = { 'home/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n', ...files };
  for (const [name, content] of Object.entries(all)) write(name, content);
  mkdirSync(path('project'), { recursive: true });

  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  const variables = { PATH, HOME: path('home'), LANG: 'C.UTF-8', ...TOOLCHAINS, ...env?.(path) };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);

  const host = (command) =>
    execFileSync('/bin/sh', ['-c', command], { cwd: path('project'), encoding: 'utf8', stdio: 'pipe' });
  if (git) host('git init -q -b main && git add -A && git commit -q --allow-empty -m Start');
  if (before) host(before);

  const shell = createShell({ workspace: findWorkspace(path(rootName)), conversationId: 'abc123', sandbox, guarded });
  onTestFinished(() => shell.close());
  const defaults = { mode: 'normal', needs: [], signal: new AbortController().signal, outputLimit: 4000 };
  const run = (command, options) => shell.run(command, { ...defaults, ...options });
  return { shell, run, host, path, write, read: (name) => readFileSync(path(name), 'utf8') };
}

/** A `sleep` that no other process on the machine is running, and a way to count its processes. */
export function uniqueSleep() {
  const seconds = `600.${Math.random().toString().slice(2, 12)}`;
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const count = () => readdirSync('/proc').filter((pid) => commandOf(pid) === `sleep\0${seconds}\0`).length;
  return { sleep: `sleep ${seconds}`, count };
}
