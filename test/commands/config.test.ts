import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';

async function setUp(options) {
  const project = await createProject({ git: false, ...options });
  const get = async (name) => (await project.cli(['config', 'get', name])).json;
  return { project, get, personal: `${project.home}/.devstation/config.json` };
}

test('each value comes from the first place that has it, and says which', async () => {
  const { project } = await setUp({
    settings: { model: 'personal-model', effort: 'low', contextWindow: 9000, deny: ['git push'] },
    files: { '.devstation/config.json': '{"effort": "high", "deny": ["curl"]}' },
  });
  expect((await project.cli(['config'])).json).toEqual(
    expect.arrayContaining([
      { name: 'model', value: 'test-model', source: 'environment' },
      { name: 'effort', value: 'high', source: 'project' },
      { name: 'contextWindow', value: 9000, source: 'personal' },
      { name: 'maxSteps', value: 200, source: 'default' },
      { name: 'deny', value: ['curl', 'git push'], source: 'project' },
    ]),
  );
});

test("one provider's model and URL are not used with another", async () => {
  const { get } = await setUp({
    settings: { provider: 'ollama', baseUrl: 'http://127.0.0.1:1/v1' },
    env: { DEVSTATION_BASE_URL: '' },
  });
  expect((await get('baseUrl')).value).toBeNull();
});

test('set and unset keep comments and other spellings, and write owner-only', async () => {
  const { project, get, personal } = await setUp();
  project.write(personal, '{\n  // mine\n  "max_steps": 5,\n  "effort": "low"\n}\n');
  await project.cli(['config', 'set', 'max-steps', '7']);
  await project.cli(['config', 'set', 'check', 'true']);
  await project.cli(['config', 'unset', 'effort']);
  expect(project.read(personal)).toBe('{\n  // mine\n  "max_steps": 7,\n  "check": "true"\n}\n');
  expect(statSync(personal).mode & 0o777).toBe(0o600);
  expect((await get('maxSteps')).value).toBe(7);
});

test('settings written from several processes at once all survive', async () => {
  const { project, personal } = await setUp();
  const values = { maxSteps: 9, budget: 2.5, sandbox: false, allow: ['npm install'] };
  await Promise.all(
    Object.entries(values).map(([name, value]) => project.cli(['config', 'set', name, JSON.stringify(value)])),
  );
  expect(JSON.parse(project.read(personal))).toEqual(values);
});

test("the user's own project setting applies at once, but trusts nothing else", async () => {
  const { project, get } = await setUp();
  await project.cli(['config', 'set', 'check', 'npm test', '--project']);
  expect(await get('check')).toMatchObject({ value: 'npm test', source: 'project' });
  project.write('.devstation/config.json', '{"allow": ["curl"]}');
  await project.cli(['config', 'set', 'check', 'npm test', '--project']);
  expect((await get('allow')).value).toEqual([]);
});

test.each([
  ['a BOM, CRLF, comments and a trailing comma', Buffer.from('\ufeff{\r\n// why\r\n"Check": "écho",\r\n}\r\n')],
  ['UTF-16', Buffer.from('\ufeff{"check": "écho"}', 'utf16le')],
  ['Latin-1', Buffer.from('{"check": "écho"} // réglages personnels de la équipe', 'latin1')],
])('a file with %s reads like a clean one', async (_, content) => {
  const { project, get, personal } = await setUp();
  project.write(personal, content);
  expect((await get('check')).value).toBe('écho');
});

test.each([
  ['{\n"model": "a"\n"effort": "low"}', /config\.json is not valid JSON: comma expected on line 3/],
  ['{"maxSteps": "many"}', /"maxSteps" in .*config\.json must be a whole number above 0, not "many"/],
  ['{"denny": []}', /no setting "denny" \(in .*config\.json\)/],
  ['[]', /must hold one object/],
])('a broken file %j stops a run with its cause and is left alone', async (content, message) => {
  const { project, personal } = await setUp();
  project.write(personal, content);
  const { code, stderr } = await project.cli(['run', 'hi', '--output', 'human']);
  expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringMatching(message)]]);
  expect(project.read(personal)).toBe(content);
});

test('a wrong value is refused before anything is written', async () => {
  const { project, get } = await setUp();
  expect((await project.cli(['config', 'set', 'effort', 'loads'])).error.error).toMatch(/effort must be one of none, /);
  expect((await get('effort')).value).toBeNull();
});
