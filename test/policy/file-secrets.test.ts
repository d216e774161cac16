import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFinder } from '../../src/host/secret-finder.ts';
import { SECRET_MASK as MASK, maskInOutput } from '../../src/host/secrets.ts';
import { createMasker } from '../../src/host/shell/capture.ts';
import { secretsIn } from '../../src/policy/secret-values.ts';
import { call, fake, withServers } from '../mcp/support.mjs';
import { edit, read, resultsOf, write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';
import { expectNowhere } from './nowhere.mjs';

const TOKEN = 'tok_9fQ2xLm47ZpB81kdWc3Ve6Ha';
const PASSWORD = 'correct-horse';
const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7x1Lm2Zp0Qd8r';
const DOTENV = `PORT=3000\nNODE_ENV=development\nSERVICE=${TOKEN}\nDB_PASSWORD="${PASSWORD}"\n`;
const LOADER = `for (const line of require('fs').readFileSync('.en' + 'v', 'utf8').split('\\n')) console.log(line, line.length);`;

test.each([[[]], [['--no-sandbox']]])('no way of printing a credential file shows its values %j', async (flags) => {
  const files = {
    'a/b/c/d/e/f/.env': DOTENV,
    'tls/a.key': `-----BEGIN PRIVATE KEY-----\n${KEY_LINE}\n`,
    'load.js': LOADER,
  };
  const project = await createProject({ files });
  const commands = [
    'grep -rh -e = -e MII a tls',
    'grep -r = a | cut -d= -f2',
    'grep -rh SERVICE a | cut -c1-30',
    'git grep -h =; seq 50000; git grep -h =',
    'cd a/b/c/d/e/f && node ../../../../../../load.js',
    `grep -rh = a | node -e 'console.log(JSON.stringify(fs.readFileSync(0, "utf8")))'`,
  ];
  const run = await project.run([{ calls: commands.map((shell) => ({ shell })) }], '-y', ...flags);
  expect(project.results().map(({ text }) => text)).toEqual(commands.map(() => expect.stringContaining(MASK)));
  // The program had the real value, and ordinary ones are still there.
  expect(project.results()[4].text).toContain(`PORT=3000 9\nNODE_ENV=development 20\nSERVICE=${MASK} 36`);
  for (const secret of [TOKEN.slice(0, 16), PASSWORD, KEY_LINE]) expectNowhere(secret, project, run);
});

test('nor does an MCP tool, a check, or a command that has just made the file', async () => {
  const files = { '.env': DOTENV, 'load.js': LOADER };
  const project = await withServers({ a: fake('odd', { env: { FOUND: TOKEN } }) }, { files });
  const make = `node -e "const v = 'a1b2c3d4'.repeat(3); fs.writeFileSync('.en' + 'v.local', 'A=' + v); console.log(v)"`;
  const script = [call('a__environment'), { shell: make }, { text: 'Done.' }];
  const run = await project.run(script, '--check', 'node load.js');
  expect(project.results().map(({ text }) => text)).toEqual([expect.stringContaining(`"FOUND":"${MASK}"`), MASK]);
  expect(project.events().find(({ type }) => type === 'check.finished').output).toContain(MASK);
  for (const secret of [TOKEN, PASSWORD, 'a1b2c3d4'.repeat(3)]) expectNowhere(secret, project, run);
});

test("a command in the sandbox cannot see the checkpoints' copies", async () => {
  const project = await createProject({ files: { '.devstation/checkpoints/objects/old': `OLD=${TOKEN}` } });
  const [result] = await resultsOf(project, [{ shell: 'grep -rh --exclude-dir=sessions OLD= .; echo $?' }]);
  expect(result.text).toBe('1');
});

test('a value in an ordinary file is masked, and the mask is never written in its place', async () => {
  const source = `const key = '${TOKEN}';\nconst port = 3000;\n`;
  const project = await createProject({ files: { '.env': DOTENV, 'a.js': source } });
  const masked = source.replace(TOKEN, MASK);
  const results = await resultsOf(project, [
    read('a.js'),
    write('a.js', `${masked}// More\n`),
    edit('a.js', masked, `${masked}// More\n`),
    { shell: `cat > a.js <<'END'\n${masked}END` },
    edit('a.js', '3000', '4000'),
  ]);
  expect(results[0].text).toBe(masked.trimEnd());
  expect(results.map(({ isError }) => Boolean(isError))).toEqual([false, true, true, true, false]);
  expect(project.read('a.js')).toBe(source.replace('3000', '4000'));
  expect(project.read(project.journalPath())).not.toContain(TOKEN);
});

test.each([read('.env'), { shell: 'cat .e*; grep -rh = api' }])(
  'the approved %j shows that file alone, in that step alone, and the model can use it',
  async (step) => {
    const files = { '.env': DOTENV, 'api/v1/.env': 'TOKEN=not-approved-one\n', 'load.js': LOADER };
    const project = await createProject({ files });
    await project.run([step, { shell: 'node load.js' }, write('b.txt', TOKEN), { text: 'Done.' }]);
    expect((await project.cli(['answer', 'yes'])).code).toBe(0);
    const [approved, later] = project.results();
    expect(approved.text).toContain(DOTENV.trim());
    expect(approved.text).not.toContain('not-approved');
    expect(later.text).toContain(`SERVICE=${MASK}`);
    expect(project.read('b.txt')).toBe(TOKEN);
  },
);

const masking = (file, template = '') => createFinder(secretsIn(file, template)).mask;

test.each([
  ['\ufeffexport API_KEY = abc-def-ghi-jkl # note\r\n', '\ufeffexport API_KEY = ▒ # note\r\n'],
  ['# OLD_SECRET=\'two words here\'\nPASS="a\\"b$c#d!e"', '# OLD_SECRET=\'▒\'\nPASS="▒"'],
  ['DB_PASSWORD=postgres\nDB_USER=postgres', 'DB_PASSWORD=▒\nDB_USER=postgres'],
  ['DATABASE_URL=postgres://app:s3cret@db:5432/app', 'DATABASE_URL=▒'],
  ['https://ada:s3cret@example.com', 'https://ada:▒@example.com'],
  ['machine a.example login ada password hunter22\n', 'machine a.example login ada password ▒\n'],
  ['db:5432:app:ada:pw\n', 'db:▒\n'],
  ['{"n":1,"client_secret":"abc-def-ghi-jkl","type":"user"}', '{"n":1,"client_secret":"▒","type":"user"}'],
  ['just-a-passphrase\n', '▒\n'],
  [`K="-----BEGIN KEY-----\n${KEY_LINE}\n-----END KEY-----"`, 'K="▒\n▒\n-----END KEY-----"'],
])('%j is shown as %j', (file, shown) => {
  expect(masking(file)(file)).toBe(shown.replaceAll('▒', MASK));
});

test('ordinary values, weak passwords away from their names, placeholders and certificates are left alone', () => {
  const plain = `AUTH_ENABLED=true\nTOKEN_TTL=3600\nHOST=localhost\nIP=127.0.0.1\nAUTH_URL=http://localhost:3000/api/auth
KEY_FILE=./tls/a.key\nAPI_KEY=your-key-goes-here\n-----BEGIN CERTIFICATE-----\n${KEY_LINE}\n`;
  const mask = masking(`DB_PASSWORD=postgres\nMODEL=big-model-20250101\n${plain}`, 'API_KEY=your-key-goes-here');
  const text = `import 'postgres'; use('big-model-20250101');\nDB_PASSWORD=\n${plain}`;
  expect(mask(text)).toBe(text);
});

test('where output is cut into pieces makes no difference', () => {
  const file = `${DOTENV}PW=é😀x\n`;
  const finder = createFinder(secretsIn(file, ''));
  const output = `${file}${TOKEN}${TOKEN.slice(0, 20)}\ntok_`;
  const bytes = Buffer.from(output);
  maskInOutput(finder);
  const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
    const masker = createMasker();
    const starts = [0, ...cuts.sort((a, b) => a - b)];
    const pieces = starts.map((start, index) => masker.add(bytes.subarray(start, cuts[index])));
    expect(pieces.join('') + masker.end()).toBe(finder.mask(output));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('settings that only describe a secret do not garble the source that uses them', async () => {
  const source = "export const provider = 'google-oauth2';\nexport function shop_session_id() {}\n";
  const dotenv = `AUTH_PROVIDER=google-oauth2\nSESSION_COOKIE_NAME=shop_session\nAPI_KEY_ID=${TOKEN}\n`;
  const project = await createProject({ files: { '.env': dotenv, 'config.js': source, log: TOKEN } });
  const [config, log] = await resultsOf(project, [read('config.js'), read('log')]);
  expect([config.text, log.text]).toEqual([source.trim(), MASK]);
});
