import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { PATIENT, rounds } from '../support/seeded.mjs';

const TURNS = rounds(40, 2000);
const WINDOW = 8000;
const HEAP_MB = 32;

test(`a session of ${TURNS} turns runs in a heap of ${HEAP_MB} MB`, PATIENT, async () => {
  const project = await createProject({ settings: { contextWindow: WINDOW } });
  project.server.configure({ contextWindow: WINDOW });
  let n = 0;
  function step({ body }) {
    project.server.requests.length = project.server.main.length = 0;
    if (!body.tools) return { text: 'Work went on.' };
    return body.messages.at(-1).role === 'tool' ? { text: `Did ${n}.` } : { shell: `echo ${++n} >> log; seq 700` };
  }
  project.server.load(Array(TURNS * 3).fill(step));
  const input = Array.from({ length: TURNS }, (_, turn) => `Do task ${turn}\n`).join('');
  const { code, stdout } = await project.cli([], { input, env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` } });

  expect(code).toBe(0);
  expect(stdout).toContain(`Did ${n}.`);
  const outcomes = project.events().flatMap(({ outcome }) => outcome ?? []);
  expect(outcomes).toEqual(Array(TURNS).fill('done'));
});
