import { existsSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { createProject } from '../support/project.mjs';

export const PLAN = { tool: 'plan', args: { items: [{ text: 'Fix it', status: 'doing' }] } };

/** A write outside the workspace: it asks in normal mode, and `always` is on offer. */
export const outside = (name) => ({ tool: 'write', args: { path: `../${name}`, content: 'x' } });
export const wrote = (project, name) => existsSync(project.path(`../${name}`));
/** It asks in every mode. */
export const CRITICAL = { tool: 'write', args: { path: '.env', content: 'A=1\n' } };

export const requested = (project, count) => expect.poll(() => project.server.main.length).toBe(count);
export const statusOf = async (project, ...args) => (await project.cli(['status', ...args])).json;
export const ofType = (project, type) => project.events().filter((event) => event.type === type);

/** A run whose first reply waits for `release(step)`. The steps of `rest` follow it. */
export async function heldRun(rest = [], ...flags) {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const project = await createProject({ git: false, script: [() => held, ...rest] });
  const run = project.start(['run', 'Fix the total', ...flags]);
  await requested(project, 1);
  return { project, run, release, id: project.ids()[0] };
}

/** Runs a command with `--detach`, and ends the process that it leaves if the test does not. */
export async function detached(project, args, options) {
  const result = await project.cli([...args, '--detach'], options);
  onTestFinished(() => {
    try {
      process.kill(result.json.pid, 'SIGKILL');
    } catch {
      // It has finished.
    }
  });
  return result;
}
