import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const isMissing = (shell) => spawnSync(shell, ['--version']).error !== undefined;

/** A project with one conversation, and `devstation` on its PATH. */
async function prepare() {
  const project = await createProject({ git: false, files: { 'library/a.txt': '' } });
  const launcher = join(project.home, 'bin/devstation');
  project.write(launcher, `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
  chmodSync(launcher, 0o755);
  project.env.PATH = join(project.home, 'bin') + delimiter + project.env.PATH;
  const { id } = (await project.run([{ text: 'Done' }])).json;
  const cases = [
    ['compl', 'completion'],
    ['--model status compl', 'completion'],
    ['completion z', 'zsh'],
    ['status --fol', '--follow'],
    ['--max', '--max-steps'],
    ['run --output h', 'human'],
    ['help checkp', 'checkpoints'],
    ['-C lib', 'library/'],
    ['status -f ', id],
  ];
  return { project, cases };
}

const SHELLS = [
  ['bash', ['--norc', '-i'], ''],
  ['zsh', ['-f', '-i'], 'bindkey -e; autoload -U compinit; compinit -u -D; '],
];

for (const [shell, args, setUp] of SHELLS) {
  test.skipIf(isMissing(shell))(`Tab completes commands, flags, values and ids in ${shell}`, async () => {
    const { project, cases } = await prepare();
    const terminal = openTerminal(project, args, { program: shell, columns: 200 });
    terminal.send(`${setUp}eval "$(devstation completion ${shell})"; PS1='ready''> '`);
    for (const [typed, word] of cases) {
      await expect.poll(() => terminal.cursor().line).toBe('ready>');
      terminal.type(`devstation ${typed}\t`);
      await expect.poll(() => terminal.cursor().line).toBe(`ready> devstation ${typed.replace(/\S*$/, word)}`);
      terminal.press('ctrl+u');
    }
  });
}

test.skipIf(isMissing('fish'))('fish is offered commands, flags, values and ids', async () => {
  const { project, cases } = await prepare();
  const asks = cases.map(([typed]) => `complete -C 'devstation ${typed}' | head -1 | cut -f1`);
  const script = ['devstation completion fish | source', ...asks].join('\n');
  const offered = execFileSync('fish', ['-N', '-c', script], { cwd: project.root, env: project.env, encoding: 'utf8' });
  expect(offered.trimEnd().split('\n')).toEqual(cases.map(([, word]) => word));
});

test('another shell is refused with the choices', async () => {
  const project = await createProject({ git: false });
  const { code, stderr } = await project.cli(['completion', 'tcsh']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Choose bash, zsh or fish')]);
});
