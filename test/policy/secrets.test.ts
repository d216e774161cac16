import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hidingFoundSecrets } from '../../src/tools/found-secrets.ts';
import { API_KEY, createProject } from '../support/project.mjs';

const TOKEN = 'ghp_test0123456789abcdefghij';

function expectNowhere(secret, project, run) {
  const kept = readdirSync(project.path('.devstation/sessions'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => project.read(join(entry.parentPath, entry.name)));
  const sent = project.server.requests.map(({ raw }) => raw);
  expect(
    [run.stdout, run.stderr, ...kept, ...sent]
      .flatMap((text) => text.split(/\n|\\n/))
      .filter((line) => line.includes(secret)),
  ).toEqual([]);
}

test.each([[[]], [['--no-sandbox']]])('keys are not in the environment of commands %j', async (flags) => {
  const project = await createProject({ env: { GITHUB_TOKEN: TOKEN, COPY: `Bearer ${API_KEY}`, PLAIN: 'passed-on' } });
  project.write('.env', 'PASSWORD=correct-horse\n');
  expect((await project.run([{ shell: 'env > seen.txt' }], '-y', ...flags)).code).toBe(0);
  const seen = project.read('seen.txt');
  expect(seen).toContain('passed-on');
  for (const secret of [API_KEY, TOKEN, 'correct-horse']) expect(seen).not.toContain(secret);
});

test('a key that turns up in files, output or messages reaches neither journal, model nor screen', async () => {
  const project = await createProject({ files: { 'notes.txt': `key: ${API_KEY}\n` } });
  project.server.load([
    {
      calls: [
        { tool: 'read', args: { path: 'notes.txt' } },
        { tool: 'search', args: { pattern: 'key' } },
        { shell: 'cat notes.txt' },
        { shell: 'seq 50000; cat notes.txt; seq 50000' },
      ],
    },
    { text: `The key is ${API_KEY}.`, chunk: 5 },
  ]);
  const run = await project.cli(['run', `Is ${API_KEY} my key?`, '--output', 'human']);
  expect(run.code).toBe(0);
  expect(project.results()[0].text).toContain('secret hidden');
  expectNowhere(API_KEY, project, run);
});

test('a key that the provider echoes in an error is hidden', async () => {
  const project = await createProject();
  const run = await project.run([{ status: 401, body: { error: { message: `Incorrect key: ${API_KEY}` } } }]);
  expect(run.code).toBe(2);
  expectNowhere(API_KEY, project, run);
});

test('search passes over credential files but not their templates', async () => {
  const secret = 'PASSWORD=correct-horse\n';
  const names = ['.env', 'api/.env.local', '.env.live', 'api/.ENV', 'prod.env', 'tls/server.key', 'id_ed25519'];
  const files = { ...Object.fromEntries(names.map((name) => [name, secret])), '.env.example': 'PASSWORD=fill-in\n' };
  const project = await createProject({ files });
  project.write(join(project.home, '.aws/config'), secret);
  const calls = [{}, { glob: '*' }, { glob: '.env*' }, { path: project.home }].map((more) => ({
    tool: 'search',
    args: { pattern: 'PASSWORD', ...more },
  }));
  const run = await project.run([{ calls }], '-y');
  expect(project.results()[0].text).toContain('fill-in');
  expectNowhere('correct-horse', project, run);
});

test('search passes over files that a deny rule covers', async () => {
  const files = { 'private/a.txt': 'PASSWORD=correct-horse\n', 'b.txt': 'PASSWORD=fill-in\n' };
  const project = await createProject({ files, settings: { deny: ['read(private)'] } });
  const run = await project.run([{ tool: 'search', args: { pattern: 'PASSWORD' } }]);
  expect(project.results()[0].text).toContain('fill-in');
  expectNowhere('correct-horse', project, run);
});

test('what grep finds in a key file or a deeper .env is hidden, also in the log of long output', async () => {
  const secret = 'A=correct-horse\nPASSWORD=correct-horse\n';
  const files = { 'my-api/.env': secret, 'tls/a.key': secret, 'my-api/.env.example': 'PASSWORD=fill-in\n' };
  const project = await createProject({ files });
  const calls = ['grep -rn -B1 PASSWORD', 'grep -rZ --color=always PASSWORD .; seq 50000', 'git grep PASSWORD'];
  const run = await project.run([{ calls: calls.map((shell) => ({ shell })) }], '-y');
  expect(project.results()[0].text).toContain('tls/a.key:[credentials hidden');
  for (const { text } of project.results()) expect(text).toContain('fill-in');
  expectNowhere('correct-horse', project, run);
});

test('lines of credential files are hidden wherever the output is cut', () => {
  const output = 'a-b/.env-1-x\nsrc/a.js:2:process.env: x\nid_rsa:x:y\n';
  const expected = output.replace(/1-x|x:y/g, '[credentials hidden by devstation]');
  for (let at = 0; at < output.length; at++) {
    expect([output.slice(0, at), output.slice(at)].map(hidingFoundSecrets('rg x')).join('')).toBe(expected);
  }
});
