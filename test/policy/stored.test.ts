// Settings, keys and trust on disk: odd encodings, several writers, and a full disk.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { API_KEY, BIN, createProject } from '../support/project.mjs';

const PERSONAL = '../home/.devstation';
const all = (project, runs) => Promise.all(runs.map((args) => project.cli(args, { input: API_KEY })));

test.each(['.devstation/config.json', `${PERSONAL}/config.json`])('%s in UTF-32 is named', async (path) => {
  const utf32 = Buffer.from(Uint32Array.from('\ufeff{"model": "a"}', (letter) => letter.codePointAt(0)).buffer);
  const project = await createProject({ git: false, files: { [path]: utf32 } });
  expect((await project.cli(['config'])).error.error).toContain(`${project.path(path)} is in an encoding`);
});

test('logins and trust from several processes at once all survive', async () => {
  const files = {
    '.devstation/config.json': '{"check": "true"}',
    '.mcp.json': '{"mcpServers": {"a": {"command": "a"}}}',
  };
  const stale = ['groq', 'mistral'].map((provider) => ({ provider, baseUrl: 'http://127.0.0.1:9', key: API_KEY }));
  const project = await createProject({ git: false, files });
  project.write(`${PERSONAL}/credentials.json`, JSON.stringify(stale));
  const others = await Promise.all([1, 2, 3].map(() => createProject({ git: false })));
  const logins = others.map(({ env }) => env.DEVSTATION_BASE_URL).sort();
  const runs = await all(project, [
    ...logins.map((url) => ['login', 'openai-compatible', '--base-url', url, '--model', 'test-model']),
    ...stale.map(({ provider }) => ['logout', provider]),
    ['trust', '-y'],
    ['trust', '-y'],
  ]);
  expect(runs.map(({ code, stderr }) => code && stderr)).toEqual(runs.map(() => 0));
  const stored = JSON.parse(project.read(`${PERSONAL}/credentials.json`));
  expect(stored.map(({ baseUrl }) => baseUrl).sort()).toEqual(logins);
  expect((await project.cli(['trust'])).json).toMatchObject([{ trusted: true }, { trusted: true }]);
});

test.runIf(process.platform === 'linux')(
  'on a full disk each write fails clearly, and the old files stay',
  async () => {
    const project = await createProject({ git: false, files: { '.devstation/config.json': '{"check": "true"}' } });
    const logins = ['groq', 'mistral'].map((provider) => ({ provider, baseUrl: 'http://127.0.0.1:9', key: API_KEY }));
    const script = `cd ~; mkdir .devstation; echo '{"maxSteps": 5}' > .devstation/config.json
    echo '${JSON.stringify(logins)}' > .devstation/credentials.json
    state() { find ~/.devstation -type f -exec cksum {} +; }
    before=$(state); cat /dev/zero > filler 2>/dev/null; cd '${project.root}'
    for args in 'config set maxSteps 7' 'logout groq' 'trust -y'; do "$@" $args 2>&1; echo "exit $?"; done
    diff <(echo "$before") <(state); rm ~/filler; "$@" trust -y > /dev/null; echo "exit $?"`;
    const mount = ['--dev-bind', '/', '/', '--size', '262144', '--tmpfs', project.home];
    const { stdout } = spawnSync('bwrap', [...mount, 'bash', '--norc', '-c', script, 'bash', process.execPath, BIN], {
      env: project.env,
      encoding: 'utf8',
    });
    const failure = (name) => [expect.stringMatching(`${name}\\.json: the disk is full`), 'exit 1'];
    expect(stdout.trim().split('\n')).toEqual([...['config', 'credentials', 'trust/.*'].flatMap(failure), 'exit 0']);
  },
);

test('project settings from several processes at once all survive, and stay trusted', async () => {
  const project = await createProject({ git: false });
  const changes = { maxSteps: 7, budget: 2, check: 'a', worktreeSetup: 'b', fallbackModel: 'c', sandbox: false };
  await all(
    project,
    Object.entries(changes).map(([name, value]) => ['config', 'set', name, `${value}`, '--project']),
  );
  const applied = (await project.cli(['config'])).json.filter(({ source }) => source === 'project');
  expect(Object.fromEntries(applied.map(({ name, value }) => [name, value]))).toEqual(changes);
});
