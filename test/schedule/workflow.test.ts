// Runs the scripts of the documented workflow as GitHub's runner would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { write } from '../support/calls.mjs';
import { BIN, createProject } from '../support/project.mjs';

type Step = { name?: string; shell?: string; run?: string };
const { jobs } = load(readFileSync(new URL('../../docs/ci-workflow.yml', import.meta.url), 'utf8')) as {
  jobs: Record<string, { steps: Step[] }>;
};
const steps = Object.values(jobs).flatMap((job) => job.steps);

async function createRunner(script = []) {
  const project = await createProject({ script });
  const at = (...parts) => join(project.home, ...parts);
  for (const [name, line] of Object.entries({ devstation: `exec node '${BIN}' "$@"`, npm: 'echo "$@" > ~/npm' })) {
    project.write(at('bin', name), `#!/bin/bash\n${line}\n`);
    chmodSync(at('bin', name), 0o755);
  }
  const files = { RUNNER_TEMP: at(), GITHUB_OUTPUT: at('output'), GITHUB_STEP_SUMMARY: at('summary') };
  async function step(title, variables) {
    const { shell, run } = steps.find(({ name }) => name?.startsWith(title));
    project.write(at('step'), run);
    const env = { ...project.env, ...files, ...variables, PATH: `${at('bin')}:${project.env.PATH}` };
    const [program, ...args] = shell ? ['node'] : ['bash', '-e'];
    return (await once(spawn(program, [...args, at('step')], { env, cwd: project.root, stdio: 'ignore' }), 'close'))[0];
  }
  return { project, at, step };
}

test('no input is pasted into a script', () => {
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test('it installs only from a git URL, and takes only repository names', async () => {
  const { project, at, step } = await createRunner();
  expect([await step('Install', { SOURCE: 'devstation' }), existsSync(at('npm'))]).toEqual([1, false]);
  await step('Install', { SOURCE: 'https://git.example/devstation.git#v1' });
  expect(project.read(at('npm'))).toContain(' git+https://git.example/devstation.git#v1');
  expect(await step('List', { REPOSITORIES: 'a/b $(c)' })).toBe(1);
  expect(await step('List', { REPOSITORIES: Array.from({ length: 257 }, (_, n) => `a/${n}`).join() })).toBe(1);
  await step('List', { REPOSITORIES: 'a/b, A/B\n c/d.js' });
  expect(project.read(at('output'))).toBe('repositories=["a/b","c/d.js"]\n');
});

test('a goal stays text, and receipts become the summary', async () => {
  const { project, at, step } = await createRunner([write('a.txt', 'a\n'), { text: '</pre>\n\n![x](y) & done' }]);
  const GOAL = '--plan "$(touch injected)" 100%s';
  expect(await step('Run', { GOAL, CHECK: 'test -f "a.txt"' })).toBe(0);
  expect(project.events().find(({ type }) => type === 'user.message').text).toBe(GOAL);
  expect(project.read(at('result/change.patch'))).toContain('+++ b/a.txt');

  cpSync(at('result'), project.path('results/result-0'), { recursive: true });
  rmSync(at('result'), { recursive: true });
  expect(await step('Run', { GOAL: 'Change nothing' })).toBe(0);
  project.write('results/result-1/errors.jsonl', '{"error":"There is no key.","code":"auth"}\n');
  await step('Turn', { REPOSITORIES: '["a/b","c/d","e/f"]' });
  const summary = project.read(at('summary'));
  expect(summary).toContain('## 1 of 3 done');
  expect(summary).toContain('<td>a/b</td><td>done</td><td>1 (+1 -0)</td><td>2</td>');
  expect(summary).toContain('<pre>&#60;/pre&#62;&#10;&#10;![x](y) &#38; done</pre>');
  expect(summary).toMatch(/c\/d<\/summary><pre>There is no key\..*e\/f<\/summary><pre>See the log/s);
});
