import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { count, DONE, everythingSent, link, noticesOf, read, saidIn, systemOf } from './support.mjs';

test('instructions come from the user, then from the root down, each once, and helpers get them too', async () => {
  const project = await createProject({
    files: {
      '../home/.claude/CLAUDE.md': 'RULE-claude @~/notes/style.md',
      '../home/notes/style.md': 'RULE-style',
      '../home/.devstation/AGENTS.md': 'RULE-own',
      'agents.md': Buffer.from('\ufeffRULE-root\r\n\r\nSee @docs/1.md, or ask @alice.\r\n', 'utf16le'),
      'CLAUDE.md': '@agents.md\n',
      'CLAUDE.local.md': 'RULE-local ` @code.md `\n~~~\n@code.md\n~~~\n<!-- @code.md --> @gone.md',
      'code.md': 'RULE-code',
      ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `RULE-hop${n} @${n + 1}.md @1.md`])),
      'app/AGENTS.md': 'RULE-app',
      'app/CLAUDE.md': 'RULE-app',
      'other/AGENTS.md': 'RULE-other',
      '.claude/rules/deep/all.md': 'RULE-all',
    },
  });
  await project.run([{ tool: 'delegate', args: { task: 'Look' } }, DONE, DONE], '-C', 'app');

  const expected = 'claude style own root hop1 hop2 hop3 hop4 local app all'.split(' ');
  for (const at of [0, 1]) expect(systemOf(project, at).match(/(?<=RULE-)\w+/g)).toEqual(expected);
  expect(systemOf(project)).not.toContain('\r');
  expect(noticesOf(project)).toMatch(/docs\/5\.md in .*4\.md: imports go 4 files deep.*imports gone\.md, which/s);
});

test('a project with none of these files adds nothing to the system text', async () => {
  const project = await createProject();
  await project.run([DONE]);
  expect(systemOf(project).split('\n').slice(-2)).toEqual([
    `Folder (give paths relative to it): ${project.root}`,
    expect.stringMatching(/^System: \w+\. Date: [\d-]+\.$/),
  ]);
});

test('links and imports that leave the project or reach credentials wait for trust, and a deny rule holds', async () => {
  const project = await createProject({
    settings: { deny: ['read(private)'] },
    files: {
      'AGENTS.md': 'Read @.env @../home/a.txt @alias.md @.git/config @private/c.md',
      '.env': 'HIDDEN-env',
      'private/c.md': 'HIDDEN-denied',
      '../home/a.txt': 'HIDDEN-import',
      '../home/b.txt': 'HIDDEN-link',
      '../home/c.txt': 'HIDDEN-alias',
      '../home/d.txt': 'HIDDEN-subfolder',
      '../home/e.txt': 'HIDDEN-later',
      'sub/x': '',
    },
  });
  link(project, 'CLAUDE.md', '../home/b.txt');
  link(project, 'alias.md', '../home/c.txt');
  link(project, 'sub/AGENTS.md', '../home/d.txt');
  await project.run([read('sub/x'), DONE], '-y');
  expect(everythingSent(project)).not.toMatch(/HIDDEN|repositoryformatversion/);
  expect(noticesOf(project)).toContain('~/a.txt is outside the project. Run `trust`');

  const { json } = await project.cli(['trust', '-y']);
  expect(json.flatMap(({ allows }) => allows)).toContain('send .env, which may hold credentials, to the model');
  project.write('CLAUDE.local.md', '@~/e.txt');
  await project.run([read('sub/x'), DONE]);
  const sent = project.server.requests.at(-1).raw.match(/(?<=HIDDEN-)\w+/g);
  expect(sent).toEqual(['env', 'import', 'alias', 'link', 'subfolder']);
});

test("a subfolder's instructions and a file's rules arrive once, also across resume", async () => {
  const project = await createProject({
    files: {
      'api/AGENTS.md': 'RULE-api',
      'api/v1/CLAUDE.md': 'RULE-v1',
      'api/v1/a.ts': '',
      'api/v1/b.ts': '',
      'web/AGENTS.md': 'RULE-web',
      'docs/agents.md': 'RULE-page',
      'docs/x': '',
      'node_modules/x/AGENTS.md': 'RULE-foreign',
      '.claude/rules/ts.md': '---\npaths:\n  - "**/*.{ts,tsx}"\n---\nRULE-ts',
      '.claude/rules/go.md': '---\npaths: **/*.go\n---\nRULE-go',
    },
  });
  const rules = () => project.server.requests.at(-1).raw.match(/(?<=RULE-)\w+/g);
  const calls = ['api/v1/a.ts', 'api/v1/b.ts', 'docs/x', 'node_modules/x'].map(read);
  const { json } = await project.run([{ calls }, DONE]);
  expect(project.server.requests[0].raw).not.toContain('RULE');
  expect(rules()).toEqual(['api', 'v1', 'ts']);

  project.server.load([read('api/v1/a.ts'), { shell: 'cd web && ls' }, DONE]);
  await project.cli(['resume', json.id, 'More', '-y']);
  expect(rules()).toEqual(['api', 'v1', 'ts', 'web']);
});

test('a write into a subfolder waits until the model has seen its instructions', async () => {
  const project = await createProject({ files: { 'api/AGENTS.md': 'RULE-api' } });
  const write = (path, content) => ({ tool: 'write', args: { path, content } });
  const early = { calls: [write('api/a', 'blind'), write('api/b', 'blind'), write('elsewhere', 'fine')] };
  const { json } = await project.run([early, write('api/a', 'informed'), DONE]);
  expect(count(saidIn(project, 1), 'Not run yet: the instructions in api/AGENTS.md')).toBe(2);
  expect(count(saidIn(project), 'RULE-api')).toBe(1);
  expect(json.files.map(({ path }) => path)).toEqual(['api/a', 'elsewhere']);
  expect(project.read('api/a')).toBe('informed');
});

test('they arrive again after compaction has dropped them', async () => {
  const project = await createProject({
    settings: { contextWindow: 8000 },
    files: { 'api/AGENTS.md': 'RULE-api', 'api/a': '', 'api/b': '', other: '' },
  });
  const isSummary = ({ raw }) => raw.includes('Write the hand-over');
  let summarised = false;
  let steps = 0;
  const next = (request) => {
    if (isSummary(request)) {
      summarised = true;
      return { text: 'So far, so good.' };
    }
    if (request.raw.includes('api/b')) return DONE;
    if (summarised) return read('api/b');
    return { text: 'Thinking aloud. '.repeat(250), ...read('other'), usage: { input: 1500 * ++steps, output: 0 } };
  };
  await project.run([read('api/a'), ...Array(12).fill(next)]);
  expect(summarised).toBe(true);
  expect(saidIn(project, -2)).not.toContain('RULE-api');
  expect(count(saidIn(project), 'RULE-api')).toBe(1);
});

test('a file that is too long, not text or no file is named, and the turn goes on', async () => {
  const project = await createProject({
    files: {
      'AGENTS.md': 'long '.repeat(30_000),
      'CLAUDE.md': 'RULE-short @huge.md @picture.png',
      'CLAUDE.local.md/x': '',
      'huge.md': 'x'.repeat(300_000),
      'picture.png': Buffer.from('PNG\0\0\0data'),
    },
  });
  expect((await project.run([DONE])).code).toBe(0);
  expect(systemOf(project)).toMatch(/AGENTS\.md">\nToo long to include.*RULE-short/s);
  expect(noticesOf(project)).toMatch(/larger than 256 kB.*not text.*not a regular file.*AGENTS\.md is only named/s);
});
