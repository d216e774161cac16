import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { builtInTools } from '../../src/tools/toolbox.ts';
import { capped } from '../limits/capped.mjs';
import { PIXEL } from '../providers/support.mjs';
import { edit, read, resultsOf, search } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';

const PNG = Buffer.from(PIXEL, 'base64');

test('the four specs stay under 330 tokens', () => {
  const specs = builtInTools().filter(({ spec }) => /^(read|search|edit|write)$/.test(spec.name));
  expect(specs).toHaveLength(4);
  expect(encode(JSON.stringify(specs.map(({ spec }) => spec))).length).toBeLessThan(330);
});

test('read pages through text, lists folders and suggests a missing file', async () => {
  const project = await createProject({ files: { 'src/a.js': '\ufeff1\r\n2\r\n3\r\n', 'src/lib/b': '' } });
  const calls = [{}, { offset: 2, limit: 1 }, { offset: -1 }, { offset: 9 }].map((args) => read('src/a.js', args));
  const results = await resultsOf(project, [...calls, read('src'), read('a.js')]);
  expect(results.map(({ text }) => text)).toEqual([
    '1\n2\n3',
    '2\n\n[Showing lines 2-2 of 3. Read on with offset=3.]',
    '3\n\n[Showing lines 3-3 of 3.]',
    'src/a.js has only 3 lines. Use a smaller offset.',
    'a.js\nlib/',
    'a.js does not exist. Did you mean src/a.js?',
  ]);
});

test('a huge log, a minified line, a binary file and a FIFO give short answers', async () => {
  const files = { log: 'a line of the log\n'.repeat(20_000), min: `x${'😀'.repeat(250_000)}\nnext\n`, bin: '\0\0\x01' };
  const project = await createProject({ files, git: false, env: capped() });
  truncateSync(project.path('log'), 500 * 2 ** 20);
  execFileSync('mkfifo', [project.path('pipe')]);
  const [log, min, bin, end, huge, ...pipes] = await resultsOf(project, [
    ...['log', 'min', 'bin'].map((name) => read(name)),
    read('log', { offset: -2 }),
    edit('log', 'a', 'b'),
    read('pipe'),
    search({ pattern: 'x', path: 'pipe' }),
    edit('pipe', 'a', 'b'),
  ]);
  expect(log.text).toMatch(/Read on with offset=\d+\.\]$/);
  expect(end.text).toMatch(/^a line of the log\n.*characters left out.*lines 20000-20001 of 20001/s);
  expect(min.text).toMatch(/😀\[… \d+ characters left out …\]😀+\nnext$/u);
  expect(min.text.length).toBeLessThan(20_000);
  expect(bin.text).toContain('binary file');
  expect(huge.text).toContain('64 MB');
  for (const { text } of pipes) expect(text).toContain('is a pipe');
});

test('images are typed by content, and a broken one never reaches the provider', async () => {
  const files = { 'shot.jpg': PNG, 'page.png': '<html></html>', 'cut.png': PNG.subarray(0, 45) };
  const project = await createProject({ files });
  const [shot, page, cut] = await resultsOf(
    project,
    Object.keys(files).map((name) => read(name)),
  );
  expect(shot.images).toEqual([{ mediaType: 'image/png', data: PNG.toString('base64') }]);
  expect([page.text, page.images]).toEqual(['<html></html>', undefined]);
  expect([cut.isError, cut.images]).toEqual([true, undefined]);
});

test('search covers hidden files, but not ignored ones, state or credentials', async () => {
  const hidden = ['.env', 'certs/a.PEM', 'built.js', 'dist/b.js'].map((name) => [name, 'needle\n']);
  const files = {
    ...Object.fromEntries(hidden),
    '.gitignore': 'built.js\ndist\n',
    '.ci/a.yml': 'needle\r\n',
    'src/c.js': '\nneedle(\n',
  };
  const project = await createProject({ files });
  project.write('../rgrc', '--invert-match\n');
  project.env.RIPGREP_CONFIG_PATH = project.path('../rgrc');
  const results = await resultsOf(project, [
    search({ pattern: 'needle', glob: '**/*' }),
    search({ glob: '*.js' }),
    search({ pattern: 'needle$' }),
    search({ pattern: 'needle(', glob: 'src/*.js' }),
    search({ pattern: 'needle', glob: '.env' }),
  ]);
  expect(results.map(({ text }) => text)).toEqual([
    '.ci/a.yml\n1:needle\nsrc/c.js\n2:needle(',
    'src/c.js',
    '.ci/a.yml\n1:needle',
    expect.stringMatching(/^src\/c.js\n2:needle\(\n.*not a valid regular expression/),
    expect.stringContaining('No matches'),
  ]);
});

test('search is bounded, and shows the match inside a long line', async () => {
  const files = { many: 'hit\n'.repeat(100_000), min: `first\n${'a'.repeat(500_000)}needle${'b'.repeat(500_000)}\n` };
  const project = await createProject({ files, git: false });
  const [many, min] = await resultsOf(project, [search({ pattern: 'hit' }), search({ pattern: 'needle' })]);
  expect(many.text).toContain('Showing 200 of 200+ matches');
  expect(min.text).toMatch(/^min\n2:…a{100}needleb{194}…$/);
});

test('search spans lines, looks into a named binary file, and keeps out of key stores', async () => {
  const files = { a: 'one\ntwo\n', 'data.bin': '\0\ntwo\n', '.aws/config': 'two\n' };
  const project = await createProject({ files });
  Object.assign(project.env, { HOME: project.root, DEVSTATION_HOME: project.home });
  const results = await resultsOf(
    project,
    [search({ pattern: 'one\\ntwo' }), search({ pattern: 'two', path: 'data.bin' }), search({ pattern: 'TWO' })],
    '-y',
  );
  expect(results.map(({ text }) => text)).toEqual([
    'a\n1:one\n2:two',
    'data.bin\n2:two',
    'a\n2:two\n[These match only when letter case is ignored.]',
  ]);
});
