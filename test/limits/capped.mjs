// What the tests of docs/limits.md share. The test's own timeout catches a hang.
import { truncateSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createProject } from '../support/project.mjs';

export const MB = 2 ** 20;
export const CRASH = /^\s+at .*:\d+|call stack|out of memory|"internal"/m;
/** Limits that take long to reach are crossed only by `npm run faults`. */
export const FULL = import.meta.env.MODE === 'full';

export const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const filesOf = (count, make) => Object.fromEntries(many(count, make));
export const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

const FAST_CLOCK = fileURLToPath(new URL('fast-clock.cjs', import.meta.url));

/** The environment of a program with a small heap. With `speed`, its clock and timers run that many times faster. */
export const capped = (speed) => ({
  NODE_OPTIONS: `--max-old-space-size=96${speed ? ` --require ${JSON.stringify(FAST_CLOCK)}` : ''}`,
  ...(speed && { CLOCK_SPEED: String(speed) }),
});

/** Among `files`, a number stands for a sparse file of that size, which starts as text. */
export async function cappedProject(files = {}, { speed, ...options } = {}) {
  const project = await createProject({ git: false, ...options, env: { ...capped(speed), ...options.env } });
  for (const [path, content] of Object.entries(files)) {
    project.write(path, typeof content === 'number' ? 'text\n'.repeat(20_000) : content);
    if (typeof content === 'number') truncateSync(project.path(path), content);
  }
  return project;
}
