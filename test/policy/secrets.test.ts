import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY, createProject } from '../support/project.mjs';
import { expectNowhere } from './nowhere.mjs';

const TOKEN = 'ghp_test0123456789abcdefghij';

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
