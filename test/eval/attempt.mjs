// One agent's one try at one task.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitAll } from '../bench/repository.mjs';
import { copyPart, isSolved } from './tasks.mjs';

const GRACE_MS = 3000;

/** Out of time is a Ctrl-C, and then a kill. */
async function runWithin(seconds, { argv: [program, ...args], env }, cwd, folder) {
  const [out, err] = ['stdout', 'stderr'].map((name) => join(folder, `${name}.txt`));
  const files = [out, err].map((path) => openSync(path, 'w'));
  const startedAt = performance.now();
  const limit = { timeout: seconds * 1000 + GRACE_MS, killSignal: 'SIGKILL' };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', ...files], ...limit });
  const timer = setTimeout(() => child.kill('SIGINT'), seconds * 1000);
  const [code] = await once(child, 'exit').finally(() => clearTimeout(timer));
  files.forEach(closeSync);
  return {
    seconds: (performance.now() - startedAt) / 1000,
    ending: child.killed ? 'out of time' : `exit ${code}`,
    stdout: readFileSync(out, 'utf8'),
    stderr: readFileSync(err, 'utf8'),
  };
}

/** `folder` keeps the project as the agent left it, and what the agent printed. */
export async function attempt({ agent, task, folder, seconds }) {
  const root = join(folder, 'project');
  copyPart(task, 'project', root);
  commitAll(root);
  const run = await runWithin(seconds, agent.command(task.goal, root), root, folder);
  const { answer, usage } = await agent.finish(run, folder);
  const { name, heldOut } = task;
  return { task: name, heldOut, solved: isSolved(task, root, answer), seconds: run.seconds, ending: run.ending, usage };
}
