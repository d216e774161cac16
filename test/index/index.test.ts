import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { searchTool } from '../../src/tools/search.ts';
import { read, resultsOf, search, write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';
import { openTerminal } from '../support/terminal.mjs';

const FILES = {
  'src/retry.js':
    "import { wait } from './wait.js';\n\n// Doubles the pause after each failure.\nexport function backOff(attempt) {\n  return wait(2 ** attempt);\n}\n\nexport function other() {}\n",
  'src/client.js': 'backOff(1);\nbackOff(2);\nbackOff(3);\n',
  'lib/cart.py': 'class Cart:\n    def total_price(self):\n        return sum(self.prices)\n',
};

const found = async (project, ...words) => (await project.cli(['index', ...words])).json.map(({ path }) => path);
const manyFiles = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `many/${n}.js`,
      `function item${n}(a, b) {\n  return a + b;\n}\n`.repeat(150),
    ]),
  );

function segmentsOf(project) {
  const folder = project.path('.devstation/index');
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.segment'))
    .map((name) => join(folder, name));
}

test('finds code in plain words and by symbol, and leaves git status clean', async () => {
  const project = await createProject({ files: FILES });
  const [first] = (await project.cli(['index', 'how', 'long', 'are', 'the', 'pauses', 'after', 'failures?'])).json;
  expect(first).toEqual({
    path: 'src/retry.js',
    first: 3,
    last: 7,
    lines: [
      { line: 3, text: '// Doubles the pause after each failure.' },
      { line: 4, text: 'export function backOff(attempt) {' },
    ],
  });
  expect(await found(project, 'backOff')).toEqual(['src/retry.js', 'src/client.js']);
  expect(await found(project, 'totalPrice')).toEqual(['lib/cart.py']);
  expect((await project.cli(['index', '?!'])).error.code).toBe('arguments');
  expect(project.git('status', '--porcelain')).toBe('');
});

test('updates only what changed, even when size and modification time are the same', async () => {
  const project = await createProject({ files: { ...FILES, 'a.txt': 'walrus', 'b.txt': 'heron' } });
  utimesSync(project.path('a.txt'), 1000, 1000);
  expect((await project.cli(['index'])).json).toMatchObject({ files: 5, updated: 5 });
  await expect.poll(async () => (await project.cli(['index'])).json.updated).toBe(0);
  project.write('a.txt', 'badger');
  utimesSync(project.path('a.txt'), 1000, 1000);
  rmSync(project.path('b.txt'));
  expect((await project.cli(['index'])).json).toMatchObject({ files: 4, updated: 1 });
  expect(await found(project, 'walrus heron')).toEqual([]);
  expect(await found(project, 'badger')).toEqual(['a.txt']);
  expect((await project.cli(['index', '--rebuild'])).json).toMatchObject({ updated: 4 });
  expect(segmentsOf(project)).toHaveLength(1);
});

test('holds no ignored, credential, denied or linked file, nor any text', async () => {
  const hidden = ['.env', 'keys/Server.PEM', 'out/built.js', 'private/notes.txt'];
  const files = {
    ...Object.fromEntries([...hidden, 'later.txt', 'open.txt'].map((name) => [name, 'walrus'])),
    '.gitignore': 'out\n',
  };
  const project = await createProject({ files, settings: { deny: ['read(private)'] } });
  symlinkSync('.env', project.path('link.txt'));
  expect(await found(project, 'walrus')).toEqual(['later.txt', 'open.txt']);
  project.write(join(project.home, '.devstation/config.json'), '{"deny":["read(private)","read(later.*)"]}');
  expect(await found(project, 'walrus')).toEqual(['open.txt']);
  const stored = segmentsOf(project)
    .map((path) => readFileSync(path, 'latin1'))
    .join();
  expect(stored).toContain('open.txt');
  for (const text of [...hidden, 'later.txt', 'link.txt', 'walrus']) expect(stored).not.toContain(text);
});

test('reads other encodings and scripts, and shows control codes as text', async () => {
  const files = {
    'wide.txt': Buffer.from('\ufeffwalrus one\r\n', 'utf16le'),
    'han.txt': '读取配置文件',
    'loud.txt': 'walrus \x1b[2J',
    'data.bin': 'walrus\0\0\x01\x02',
    'bundle.js': 'walrus();'.repeat(3000),
  };
  const project = await createProject({ files, git: false });
  const { stdout } = await project.cli(['index', 'walrus', '配置', '--output', 'human']);
  expect(stdout.match(/^\S+(?=:1-1)/gm).sort()).toEqual(['han.txt', 'loud.txt', 'wide.txt']);
  expect(stdout).toContain('1  walrus one\n');
  expect(stdout).not.toContain('\x1b');
});

test('rebuilds what is damaged, and believes no copied segment', async () => {
  const project = await createProject({ files: FILES });
  await project.cli(['index']);
  const damages = [
    (path) => writeFileSync(path, readFileSync(path).subarray(0, -4)),
    (path) => writeFileSync(path, readFileSync(path).fill(7, 20, 24)),
    // Postings are checked only when a query reads them.
    (path) => writeFileSync(path, readFileSync(path).fill(0, readFileSync(path).lastIndexOf(']}') + 2)),
    (path) => {
      cpSync(path, `${path}.segment`);
      rmSync(path);
    },
  ];
  for (const damage of damages) {
    for (const path of segmentsOf(project)) damage(path);
    const { stdout } = await project.cli(['index', 'backOff', '--output', 'human']);
    expect(stdout).toMatch(/^The index was damaged.*\n\nsrc\/retry.js:3-7/);
  }
  rmSync(project.path('.devstation/index'), { recursive: true });
  symlinkSync(project.path('src'), project.path('.devstation/index'));
  expect((await project.cli(['index'])).error.code).toBe('state-link');
  expect(readdirSync(project.path('src'))).toEqual(['client.js', 'retry.js']);
});

test('processes that update at once all answer rightly, and leave one copy', async () => {
  const project = await createProject({ files: { ...FILES, ...manyFiles(100) }, git: false });
  const answers = await Promise.all([[], ['--rebuild'], []].map((flags) => found(project, 'backOff', ...flags)));
  expect(answers).toEqual(Array(3).fill(['src/retry.js', 'src/client.js']));
  const { bytes } = (await project.cli(['index'])).json;
  expect(segmentsOf(project).map((path) => statSync(path).size)).toEqual([bytes]);
});

test('search takes a query, narrows it, and sees what the last call wrote', async () => {
  const project = await createProject({ files: FILES });
  const results = await resultsOf(project, [
    search({ query: 'pause after a failure' }),
    write('lib/pause.py', 'def pause(): pass\n'),
    search({ query: 'pause', path: 'lib' }),
    search({ query: 'pause', glob: '*.go' }),
    search({ query: 'pause', path: '..' }),
  ]);
  expect(results.map(({ text }) => text)).toEqual([
    'src/retry.js (lines 3-7)\n3:// Doubles the pause after each failure.\n4:export function backOff(attempt) {',
    'Created lib/pause.py (+1 -0).',
    'lib/pause.py (lines 1-1)\n1:def pause(): pass',
    '[No matches. Try other words, or pattern.]',
    'query covers only this project. Use pattern for other folders.',
  ]);
});

test('query adds under 20 tokens to the spec', () => {
  const { name, description, parameters } = searchTool.spec;
  const { query, ...properties } = parameters.properties;
  const without = {
    name,
    description: description.replace(/, or rank.*/, '.'),
    parameters: { ...parameters, properties },
  };
  expect(encode(JSON.stringify(searchTool.spec)).length - encode(JSON.stringify(without)).length).toBeLessThan(20);
});

test('the first page of a very large file ends with its outline', async () => {
  const body = Array.from({ length: 200 }, (_, n) => `def step_${n}():\n${'    work()\n'.repeat(39)}`).join('');
  const project = await createProject({ files: { 'big.py': body }, git: false });
  const [first, later] = await resultsOf(project, [read('big.py'), read('big.py', { offset: 7961, limit: 1 })]);
  expect(first.text).toMatch(
    /Read on with offset=\d+\.\]\n\[Outline, by line:\]\n1 step_0\n41 step_1\n.*\n7961 step_199$/s,
  );
  expect(later.text).toMatch(/^def step_199\(\):\n\n\[Showing[^\n]*$/);
});

test('a terminal shows progress, and then only the result', async () => {
  const project = await createProject({ files: manyFiles(600), git: false });
  const terminal = openTerminal(project, ['index']);
  await terminal.done;
  expect(terminal.raw).toMatch(/Indexing .* \d+ of 600 files/);
  expect(terminal.text()).toMatch(/^Indexed 600 files in [^\n]*$/);
});
