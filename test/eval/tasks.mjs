// The tasks in fixtures/eval, and their judge.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const FIXTURES = fileURLToPath(new URL('../../fixtures/eval', import.meta.url));
const JUDGE_TIMEOUT_MS = 30_000;

function readTask(name) {
  const folder = join(FIXTURES, name);
  const judge = readdirSync(folder).find((file) => file.startsWith('judge.'));
  return {
    ...JSON.parse(readFileSync(join(folder, 'task.json'), 'utf8')),
    name,
    folder,
    // Read before any model runs and never written beside its work, so nothing that it does can change the test.
    judge: judge && { isPython: judge.endsWith('.py'), source: readFileSync(join(folder, judge), 'utf8') },
  };
}

export const tasks = readdirSync(FIXTURES).map(readTask);

/** Copies a task's `project`, or its `solution` over that. */
export const copyPart = (task, part, root) => cpSync(join(task.folder, part), root, { recursive: true });

/** Undefined when the project does not compile. */
function bundled(contents, root) {
  const options = { bundle: true, platform: 'node', write: false, logLevel: 'silent' };
  try {
    return buildSync({ ...options, stdin: { contents, loader: 'ts', resolveDir: root } }).outputFiles[0].text;
  } catch {
    return undefined;
  }
}

function passes({ isPython, source }, root) {
  // An exit code would not do: code under test could exit with 0 before any assertion has run.
  const proof = randomUUID();
  const input = isPython ? `${source}\nprint("${proof}")` : bundled(`${source}\nconsole.log("${proof}")`, root);
  if (!input) return false;
  const [program, ...args] = isPython ? ['python3', '-B', '-'] : [process.execPath, '-'];
  const options = {
    cwd: root,
    env: { PATH: process.env.PATH },
    input,
    timeout: JUDGE_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  };
  const { stdout, error } = spawnSync(program, args, options);
  if (error?.code === 'ENOENT') throw new Error(`${program} is needed to judge the tasks.`);
  return stdout.includes(proof);
}

/** The answer to a question must hold the right number and no other, so that a list of guesses fails. */
export function isSolved(task, root, answer) {
  if (task.judge) return passes(task.judge, root);
  const numbers = answer.match(/\d+/g) ?? [];
  return numbers.length > 0 && numbers.every((number) => number === task.answer);
}
