import { expect } from 'vitest';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

/** A session that has loaded its agent. `sent(n)` waits for the model's request number `n` and gives its messages. */
export async function openSession({ args, terminal: options, ...setup } = {}) {
  const project = await createProject(setup);
  const terminal = openTerminal(project, args, options);
  await terminal.shows('test-model');
  return { project, terminal, sent: (number) => messagesOf(project, number) };
}

export async function messagesOf({ server }, number) {
  await expect.poll(() => server.requests.length).toBeGreaterThanOrEqual(number);
  return server.requests[number - 1].body.messages;
}

export const idle = (terminal) => expect.poll(() => terminal.cursor().line).toContain('/ commands');

export const cursorLine = (terminal) => expect.poll(() => terminal.cursor().line);

/** Holds a scripted reply until `release` is called. */
export function held(step) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  return { release, step: () => released.then(() => step) };
}
