import { execFile } from 'node:child_process';
import { chmodSync, existsSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { edit, patch, read, resultsOf, search, write } from '../support/calls.mjs';
import { API_KEY, BIN, createProject } from '../support/project.mjs';

test('edit, patch and write keep the BOM, the line endings and a missing final newline', async () => {
  const raw = '\ufeffa\r\nb\nc\r\nd';
  const project = await createProject({ files: { e: raw, p: raw, w: raw } });
  await resultsOf(project, [
    edit('e', 'b\nc\nd', 'b\nc\nnew\nD'),
    patch('*** Update File: p', '@@', ' b', ' c', '-d', '+new', '+D'),
    read('w'),
    write('w', 'a\nb\nc\nnew\nD'),
  ]);
  for (const name of 'epw') expect(project.read(name), name).toBe('\ufeffa\r\nb\nc\r\nnew\r\nD');
});

test('a file whose lines end in CR alone keeps that, and its diff has lines', async () => {
  const project = await createProject({ files: { f: 'a\rb\r' }, git: false });
  const [{ changes }] = await resultsOf(project, [edit('f', 'b', 'b\nc')]);
  expect([project.read('f'), changes[0].diff]).toEqual(['a\rb\rc\r', '@@ -1,2 +1,3 @@\n a\n b\n+c']);
});

test('legacy encodings are read, searched and edited, and text that they cannot hold is refused', async () => {
  const samples = {
    latin1: 'José Muñoz, café',
    'utf-16le': '\ufeffnaïve',
    'utf-16be': 'no mark é',
    sjis: '日本語のコメントです。これはテストのためのファイルです',
    cp1251: 'Это комментарий на русском языке',
  };
  const bytes = (name, value) => Buffer.from(iconv.encode(`${samples[name]}\nx = ${value}\n`, name));
  const names = Object.keys(samples);
  const project = await createProject({ files: Object.fromEntries(names.map((name) => [name, bytes(name, 1)])) });
  const results = await resultsOf(project, [
    ...names.map((name) => read(name)),
    ...names.map((name) => edit(name, 'x = 1', 'x = 2')),
    search({ pattern: 'Muñoz' }),
    edit('latin1', 'x = 2', 'x = "日"'),
  ]);
  names.forEach((name, index) => {
    expect(results[index].text).toContain(samples[name].replace('\ufeff', ''));
    expect(project.read(name, null)).toEqual(bytes(name, 2));
  });
  expect(results.at(-2).text).toBe(`latin1\n1:${samples.latin1}`);
  expect(results.at(-1).text).toContain('cannot hold "日"');
});

test('ambiguous, loose, missing and numbered text', async () => {
  const files = {
    two: 'x\ny\nx\n',
    tabs: 'def f():\n\tif a:\n\t\tb()\n',
    near: 'one\nreturn total + tax;\n',
    n: 'a\nb\n',
  };
  const project = await createProject({ files });
  const [two, loose, near] = await resultsOf(project, [
    edit('two', 'x', 'z'),
    edit('tabs', '    if a:\n        b()', '    if a:\n        if c:\n            b()'),
    edit('near', 'return totl + tax;', 'return 0;'),
    edit('n', '2:b', '2:c'),
  ]);
  expect(two.text).toContain('lines 1 and 3');
  expect(loose.text).toContain('re-indented');
  expect(near.text).toContain('\nreturn total + tax;');
  expect(Object.keys(files).map((name) => project.read(name))).toEqual([
    files.two,
    'def f():\n\tif a:\n\t\tif c:\n\t\t\tb()\n',
    files.near,
    'a\nc\n',
  ]);
});

test('two edits in one reply both survive, and dollar signs land literally', async () => {
  const project = await createProject({ files: { f: 'a\nb b\n' } });
  const [first] = await resultsOf(project, [edit('f', 'a', '$&'), edit('f', 'b', '$$', { replace_all: true })]);
  expect(project.read('f')).toBe('$&\n$$ $$\n');
  expect(first.changes).toEqual([
    { path: 'f', change: 'modified', added: 1, removed: 1, diff: '@@ -1,2 +1,2 @@\n-a\n+$&\n b b' },
  ]);
});

test('write needs the whole file read, and unchanged since', async () => {
  const project = await createProject({ files: { unread: 'a\n', paged: 'a\nb\n', changed: 'a\n' } });
  const change = () => {
    project.write('changed', 'b\n');
    return { calls: [write('changed', 'lost')] };
  };
  const calls = [
    edit('unread', 'a', 'b'),
    write('unread', 'lost'),
    read('paged', { limit: 1 }),
    write('paged', 'lost'),
  ];
  await project.run([
    { calls },
    { calls: [read('paged', { offset: 2 }), write('paged', 'new'), read('changed')] },
    change,
  ]);
  expect(project.results().flatMap(({ isError, text }) => (isError ? [text] : []))).toEqual([
    expect.stringContaining('you have not read it'),
    expect.stringContaining('Read on with offset=2'),
    expect.stringContaining('changed since you read it'),
  ]);
  expect(['unread', 'paged', 'changed'].map((name) => project.read(name))).toEqual(['b\n', 'new', 'b\n']);
});

test('symbolic links, hard links and the executable bit are kept', async () => {
  const project = await createProject({ files: { script: 'one\n', first: 'one\n' } });
  chmodSync(project.path('script'), 0o755);
  symlinkSync('script', project.path('link'));
  linkSync(project.path('first'), project.path('second'));
  await resultsOf(project, [edit('link', 'one', 'two'), edit('first', 'one', 'longer'), edit('first', 'longer', '2')]);
  expect(lstatSync(project.path('link')).isSymbolicLink()).toBe(true);
  expect(statSync(project.path('script')).mode & 0o777).toBe(0o755);
  expect([project.read('script'), project.read('second')]).toEqual(['two\n', '2\n']);
});

test('a link that leaves the workspace asks first, even when it dangles', async () => {
  const project = await createProject();
  symlinkSync('../elsewhere', project.path('link'));
  expect((await project.run([write('link', 'x')])).json.outcome).toBe('needs-approval');
  expect(existsSync(project.path('../elsewhere'))).toBe(false);
});

test('a failed edit shows nothing of a credential file before the gate allows it', async () => {
  const project = await createProject({ files: { '.env': 'PASSWORD=hunter2\n' } });
  expect((await project.run([edit('.env', 'PASSWORD=x', 'y')])).json.outcome).toBe('needs-approval');
  expect(JSON.stringify(project.events())).not.toContain('hunter2');
});

test('the mask is never written over a key', async () => {
  const project = await createProject({ files: { f: `key=${API_KEY}\n` } });
  await project.run([read('f'), () => write('f', `${project.results()[0].text}\nmore\n`)]);
  expect(project.results()[1].text).toContain('Edit around it');
  expect(project.read('f')).toBe(`key=${API_KEY}\n`);
});

test('a patch adds, deletes and moves, and a deleted link leaves its file alone', async () => {
  const project = await createProject({ files: { run: 'a\n', old: 'x\n', kept: 'k\n' } });
  chmodSync(project.path('run'), 0o755);
  symlinkSync('kept', project.path('link'));
  const move = ['*** Update File: run', '*** Move to: bin/run', '@@', '-a', '+b'];
  await resultsOf(project, [
    patch(...move, '*** Add File: new', '+n', '*** Delete File: old', '*** Delete File: link'),
  ]);
  expect(readdirSync(project.root).sort()).toEqual(['.devstation', '.git', 'bin', 'kept', 'new']);
  expect([project.read('bin/run'), project.read('new')]).toEqual(['b\n', 'n\n']);
  expect(statSync(project.path('bin/run')).mode & 0o777).toBe(0o755);
});

test('a patch that fails, in a hunk or on the disk, changes no file', async () => {
  const project = await createProject({ files: { a: 'a\n', b: 'b\n', c: 'c\n' } });
  const good = ['*** Update File: a', '-a', '+A', '*** Delete File: b', '*** Add File: d/e', '+e'];
  const results = await resultsOf(project, [
    patch(...good, '*** Update File: c', '-missing', '+C'),
    patch(...good, '*** Add File: d/e/f', '+under a file'),
    patch('*** Update File: a', '*** Move to: c'),
  ]);
  expect(results.map(({ isError }) => isError)).toEqual([true, true, true]);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('a write that runs out of room leaves the old file and no draft', async () => {
  const big = `top\n${'line\n'.repeat(400_000)}`;
  const project = await createProject({ files: { big }, git: false });
  project.server.load([edit('big', 'top', 'TOP')]);
  const command = ['-c', 'ulimit -f 1000; exec "$@"', 'sh', process.execPath, BIN, 'run', 'Edit it'];
  const running = promisify(execFile)('sh', command, { cwd: project.root, env: project.env });
  running.child.stdin.end();
  await running;
  expect(project.results()[0].isError).toBe(true);
  expect(project.read('big') === big).toBe(true);
  expect(readdirSync(project.root).sort()).toEqual(['.devstation', 'big']);
});
