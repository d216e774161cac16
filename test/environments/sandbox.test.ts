import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';
import { isAlive, MASK, projectWithKeychain, TOKEN } from './support.mjs';

const PATIENCE = { timeout: 20_000 };

describe.runIf(process.platform === 'linux')('sandbox', () => {
  test("exec passes bytes and the exit code through the agent's sandbox, and stop keeps the home folder", async () => {
    const project = await projectWithKeychain({ git: true });
    const exec = (...words: string[]) => project.cli(['sandbox', 'exec', ...words]);
    await project.cli(['env', 'create', 'ci', '--set', `T=${TOKEN}`]);
    const { json } = await project.sandbox('ci');
    expect(json).toMatchObject({ name: 'ci', env: 'ci', timeoutSeconds: 3600 });
    const live = join(project.home, '.devstation/live');
    expect(statSync(live).mode & 0o777).toBe(0o700);

    const input = randomBytes(3_000_000);
    const options = { cwd: project.root, env: project.env, input, maxBuffer: 2 ** 23 };
    const copy = spawnSync(process.execPath, [BIN, 'sandbox', 'exec', 'tee /dev/stderr < /dev/stdin; exit 7'], options);
    expect([copy.status, copy.stdout.equals(input), copy.stderr.equals(input)]).toEqual([7, true, true]);

    const ticking = '(while sleep 0.05; do echo tick; echo >> /tmp/ticks; done) & echo kept > ~/file';
    const [words, walls, , twice, inUse, nested] = await Promise.all([
      exec('ci', '--', 'printf', '%s|', "it's", '$T', '', '--json'),
      exec(`touch made; touch .git/x; ls ${live}; echo $T`),
      exec(ticking),
      project.sandbox('ci'),
      project.cli(['env', 'delete', 'ci', '-y']),
      exec(
        '--',
        process.execPath,
        '-e',
        `require('net').connect('${live}/ci/socket').on('error', (e) => console.log(e.code))`,
      ),
    ]);
    expect(words.stdout).toBe("it's|$T||--json|");
    expect(walls).toMatchObject({ stdout: `${TOKEN}\n`, stderr: expect.stringMatching(/Read-only.*No such file/s) });
    expect(existsSync(project.path('made'))).toBe(true);
    expect([twice.error.code, inUse.error.code, nested.stdout]).toEqual(['exists', 'locked', 'ENOENT\n']);
    expect((await exec('rm /tmp/ticks; until [ -e /tmp/ticks ]; do sleep 0.02; done')).code).toBe(0);

    expect((await project.cli(['sandbox', 'stop'], { env: { DEVSTATION_JOB_X: '1' } })).error.code).toBe('not-owner');

    const terminal = openTerminal(project, ['sandbox', 'exec', 'echo $T']);
    await terminal.done;
    expect(terminal.text()).toBe(MASK);

    expect((await project.cli(['sandbox', 'stop'])).json.stopped).toBe(true);
    expect(project.read(project.stored('ci', 'home/file'))).toBe('kept\n');
    expect((await exec('true')).error.code).toBe('no-sandbox');
  });

  test('Ctrl-C ends the command, and a killed sandbox can be started again, also in a deep folder', async () => {
    const project = await projectWithKeychain();
    project.env.DEVSTATION_HOME = join(project.home, 'deep'.repeat(30));
    const { json } = await project.sandbox();
    const waiting = async () => {
      const started = project.start(['sandbox', 'exec', 'trap "echo bye; exit" TERM; echo up; sleep 600 & wait'], {
        input: null,
      });
      await expect.poll(() => started.output.stdout, PATIENCE).toBe('up\n');
      return started;
    };
    const [first, second] = await Promise.all([waiting(), waiting()]);
    first.child.kill('SIGINT');
    expect(await first.done).toMatchObject({ code: 130, stdout: 'up\nbye\n' });
    process.kill(json.pid, 'SIGKILL');
    expect((await second.done).error.code).toBe('no-sandbox');

    expect((await project.sandbox('--timeout', 'soon')).error.code).toBe('usage');
    const forgotten = await project.sandbox('--timeout', '1s');
    await expect.poll(() => isAlive(forgotten.json.pid), PATIENCE).toBe(false);
    expect((await project.cli(['sandbox', 'list'])).json).toEqual([]);
  });
});
