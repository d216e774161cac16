// The built program in a small checkout of its own, whose remote then moves on. test/install covers the other origins.
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { lineage } from '../../package.json';
import { BIN, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const manifest = (changes) =>
  JSON.stringify({ name: 'devstation', lineage, scripts: { prepare: 'cp -R built dist' }, ...changes });

async function setUp(options) {
  const files = { 'package.json': manifest(), '.gitignore': 'dist\n', 'notes.txt': 'old\n' };
  const remote = await createProject({ files, ...options });
  const checkout = `${remote.home}/checkout`;
  remote.git('clone', '-q', '.', checkout);
  cpSync(dirname(BIN), `${checkout}/dist`, { recursive: true, filter: (path) => !path.endsWith('cache') });
  const bin = `${checkout}/dist/devstation.cjs`;
  return {
    remote,
    checkout,
    bin,
    devstation: (...args) =>
      spawnSync(process.execPath, [bin, ...args], { cwd: remote.home, env: remote.env, encoding: 'utf8' }),
    release(changes) {
      const all = { 'built/devstation.cjs': 'console.log("new")', ...changes };
      for (const [path, content] of Object.entries(all)) remote.write(path, content);
      remote.git('add', '-A');
      remote.git('commit', '-qm', 'Release');
    },
  };
}

test('--check only looks, and upgrade follows the branch', async () => {
  const { devstation, release, remote, checkout } = await setUp();
  expect(JSON.parse(devstation('upgrade').stdout)).toMatchObject({ source: 'checkout', available: false });
  release();
  expect(JSON.parse(devstation('upgrade', '--check').stdout)).toMatchObject({ available: true, upgraded: false });
  expect(JSON.parse(devstation('upgrade').stdout).upgraded).toBe(true);
  expect(devstation().stdout).toBe('new\n');
  expect(remote.git('-C', checkout, 'status', '--porcelain', '--branch')).toBe('## main...origin/main\n');
});

test.each([
  ['does not build', { 'package.json': manifest({ scripts: { prepare: 'exit 1' } }) }, 'this version stays'],
  ['does not start', { 'built/devstation.cjs': 'process.exit(1)' }, 'does not start'],
  ["is someone else's", { 'package.json': manifest({ lineage: undefined }) }, 'a different one'],
  ['would overwrite uncommitted work', { 'notes.txt': 'theirs\n' }, 'notes.txt'],
])('a version that %s leaves the old one working', async (_, changes, message) => {
  const { devstation, release, remote, checkout } = await setUp();
  remote.write(`${checkout}/notes.txt`, 'mine\n');
  release(changes);
  const { status, stderr } = devstation('upgrade');
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(devstation('version').stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(remote.git('-C', checkout, 'status', '--porcelain')).toBe(' M notes.txt\n');
});

test('the session mentions a newer version once a day, and never in CI or when switched off', async () => {
  const { remote, release, bin } = await setUp();
  release();
  async function sessionText(env, waitFor) {
    remote.server.load([{ text: 'Hello.', delayMs: 800 }]);
    const terminal = openTerminal(remote, [bin, 'say hello'], {
      program: process.execPath,
      env: { NO_UPDATE_NOTIFIER: '', ...env },
    });
    await terminal.shows(waitFor);
    terminal.send('/exit');
    await terminal.done;
    return terminal.text();
  }
  expect(await sessionText({ CI: 'true' }, 'Hello.')).not.toContain('newer');
  await remote.cli(['config', 'set', 'updateCheck', 'false']);
  expect(await sessionText({}, 'Hello.')).not.toContain('newer');
  await remote.cli(['config', 'unset', 'updateCheck']);
  await sessionText({}, 'A newer devstation is available');
  expect(await sessionText({}, 'Hello.')).not.toContain('newer');
});
