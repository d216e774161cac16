import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openTerminal } from '../support/terminal.mjs';
import { allText, MASK, projectWithKeychain, TOKEN } from './support.mjs';

describe.runIf(process.platform === 'linux')('env', () => {
  test('values merge, and secrets are encrypted with a key that only the keychain sees', async () => {
    const file = Buffer.from(`\ufeffAPI=${TOKEN}\r\nSTAGE=test\r\nOLD=1\r\nUID=5\r\n`, 'utf16le');
    const project = await projectWithKeychain({ files: { 'a.env': file } });
    const created = await project.cli(['env', 'create', 'CI', '--from', 'a.env', '--var', 'L=a=1,b=2', '--var', 'M=2']);
    expect(created.json).toMatchObject({
      protection: 'keychain',
      notes: [expect.stringContaining('UID was left out')],
    });
    await Promise.all([
      project.cli(['env', 'update', 'ci', '--unset', 'OLD'], { input: 'STAGE=live' }),
      project.cli(['env', 'update', 'ci', '--secret', 'MINE'], { env: { MINE: 'exported-value' } }),
    ]);
    const { json } = await project.cli(['env', 'show', 'ci']);
    expect([json.variables, json.secrets]).toEqual([
      { STAGE: 'live', L: 'a=1,b=2', M: '2' },
      { API: '********', MINE: '********' },
    ]);

    const keys = () => readdirSync(project.keychain).filter((name) => name.startsWith('key-'));
    const seen = allText(project.home) + project.read(join(project.keychain, 'calls'));
    for (const secret of [TOKEN, 'exported-value', project.read(join(project.keychain, keys()[0]))])
      expect(seen).not.toContain(secret);

    expect((await project.cli(['env', 'delete', 'ci'])).error.code).toBe('needs-confirmation');
    await project.cli(['env', 'delete', 'ci', '-y']);
    expect([keys(), readdirSync(project.stored(''))]).toEqual([[], []]);
  });

  test('a locked keychain changes nothing; with none, secrets are owner-only and it says so', async () => {
    const project = await projectWithKeychain();
    await project.cli(['env', 'create', 'a', '--secret', `T=${TOKEN}`]);
    const before = project.read(project.stored('a', 'credentials.json'));
    project.lock();
    const [update, run, plain, twice, path] = await Promise.all([
      project.cli(['env', 'update', 'a', '--set', 'A=1']),
      project.run([], '--env', 'a'),
      project.cli(['env', 'create', 'b', '--set', 'PIN=123']),
      project.cli(['env', 'create', 'a']),
      project.cli(['env', 'create', '../x']),
    ]);
    expect([update, run, twice, path].map(({ error }) => error.code)).toEqual([
      'keychain',
      'keychain',
      'exists',
      'usage',
    ]);
    expect(project.read(project.stored('a', 'credentials.json'))).toBe(before);
    expect(plain.json.notes.join()).toMatch(/not encrypted.*PIN has under 6 characters/);
    expect(statSync(project.stored('b', 'credentials.json')).mode & 0o777).toBe(0o600);
  });

  test('commands get secrets and saved tools; the model, the journal and the outside do not', async () => {
    const project = await projectWithKeychain();
    const init = 'mkdir -p .local/bin; echo "echo tool works" > .local/bin/mytool; chmod +x .local/bin/mytool';
    await project.cli(['env', 'create', 'ci', '--set', `T=${TOKEN}`, '--secret', 'P=message', '--init', init]);
    await project.run([{ shell: 'mkdir message' }], '--env', 'ci');
    expect(project.results()[0].text).toContain('Use its variable');
    project.server.load([{ shell: 'mytool; echo $T $P; echo $T > saved; touch $P.txt; ls -A ~/..' }]);
    expect((await project.cli(['resume', 'go on', '-y'])).code).toBe(0);
    expect(project.results().at(-1).text).toBe(`tool works\n${MASK} ${MASK}\nhome`);
    expect(project.read('saved')).toBe(`${TOKEN}\n`);

    const outside = { tool: 'shell', args: { command: 'echo $T $HOME; command -v mytool', outside: true } };
    project.server.load([outside]);
    await project.cli(['resume', 'do it again']);
    await project.cli(['answer', 'yes']);
    expect(project.results().at(-1).text).toBe(`${MASK} ${project.home}\n[Exit code 1.]`);
    expect(JSON.stringify(project.server.requests) + allText(project.path('.devstation/sessions'))).not.toContain(
      TOKEN,
    );

    const diff = openTerminal(project, ['diff', '9']);
    await diff.done;
    expect(diff.text()).toContain(MASK);

    await project.cli(['undo', '-y']);
    expect(readdirSync(project.root)).toEqual(['.devstation']);

    // What a clone would have: the journal alone.
    project.server.load([{ shell: 'echo "[$T]"' }]);
    await project.cli(['resume', 'once more'], { env: { DEVSTATION_HOME: join(project.home, 'other') } });
    expect(project.results().at(-1).text).toBe('[]');
  });

  test('the init script runs once for two at once, again when it changes or has failed, and only in a sandbox', async () => {
    const project = await projectWithKeychain();
    const run = (...flags: string[]) => project.cli(['run', 'Go', '--env', 'ci', ...flags]);
    project.server.load(Array(4).fill({ text: 'Done' }));
    await project.cli(['env', 'create', 'ci', '--init', `echo one >> log; ! touch ${project.path('x')}`]);
    await run('--no-sandbox');
    expect(existsSync(project.stored('ci', 'home/log'))).toBe(false);
    expect((await Promise.all([run(), run('--plan')])).map(({ code }) => code)).toEqual([0, 0]);
    await project.cli([
      'env',
      'update',
      'ci',
      '--init',
      'echo two >> log; test -e ok || { touch ok; echo broke; exit 3; }',
    ]);
    expect((await run()).error).toMatchObject({ code: 'init', error: expect.stringContaining('exit code 3.\nbroke') });
    expect((await run()).code).toBe(0);
    expect(project.read(project.stored('ci', 'home/log'))).toBe('one\ntwo\ntwo\n');
    expect(existsSync(project.path('x'))).toBe(false);
  });

  test('a detached run and the session have it too', async () => {
    const project = await projectWithKeychain();
    await project.cli(['env', 'create', 'ci', '--set', `T=${TOKEN}`, '--init', 'echo "$T" > from-init']);
    const terminal = openTerminal(project, ['--env', 'ci']);
    await terminal.shows('test-model');
    terminal.send('!echo "[$T]"');
    await terminal.shows(`[${MASK}]`);
    expect(terminal.text()).toContain('Running the init script');
    expect(terminal.raw).not.toContain(TOKEN);
    terminal.send('/env create typed --secret KEY=typed-in-the-session');
    await terminal.shows(/KEY +\*+ secret/);
    expect(allText(project.path('.devstation')) + allText(project.home)).not.toContain('typed-in-the-session');

    const { json } = await project.run([{ shell: 'cat ~/from-init' }], '--env', 'ci', '--detach');
    await project.cli(['watch', json.id, '--until-done']);
    expect(project.results(json.id)[0].text).toBe(MASK);
  });

  test('to the policy, ~ is the saved home folder', async () => {
    const project = await projectWithKeychain();
    await project.cli(['env', 'create', 'ci']);
    const commands = ['mkdir ~/a && echo b > $HOME/.bashrc', 'rm -rf ~/*'];
    const { json } = await project.run(
      commands.map((shell) => ({ shell })),
      '--env',
      'ci',
    );
    expect(json.approval).toMatchObject({ critical: true, reason: expect.stringContaining('empties') });
    for (const path of ['a', '.bashrc']) {
      expect([project.stored('ci', 'home', path), join(project.home, path)].map(existsSync)).toEqual([true, false]);
    }
  });
});
