import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

// Stands for a busy machine: whenever the program starts to wait, it loses the processor for longer than the wait.
const STALL = `const timers = require('node:timers/promises');
timers.setTimeout = (milliseconds, value) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds + 20);
  return Promise.resolve(value);
};`;

test('piped text that is already there goes with the first request, however late the program reads it', async () => {
  const project = await createProject({ files: { 'stall.cjs': STALL }, script: [{ text: 'Seen.' }] });
  await project.cli(['run', 'Explain'], { input: 'piped words', env: { NODE_OPTIONS: '--require ./stall.cjs' } });
  expect(project.server.requests).toHaveLength(1);
  expect(project.server.requests[0].body.messages.at(-1).content).toBe('Explain\n\npiped words');
});
