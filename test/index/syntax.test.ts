import fc from 'fast-check';
import { expect, test } from 'vitest';
import { syntaxNote } from '../../src/workspace/syntax/check.ts';
import { edit, resultsOf, write } from '../support/calls.mjs';
import { createProject } from '../support/project.mjs';

const noteFor = (name, after, before = '') => syntaxNote({ path: name, name }, before, after);

test('an edit that breaks a file says so in its own result, and one that finds it broken does not', async () => {
  const files = {
    'a.js': 'export function a() {\r\n  return f(1);\r\n}\r\n',
    'b.ts': 'let b: number = 1;\n',
    'c.py': 'def c():\n    return 1\n',
    'package.json': '{\n  "a": 1,\n  "b": 2\n}\n',
  };
  const project = await createProject({ files });
  const results = await resultsOf(project, [
    edit('a.js', 'f(1)', 'f(1'),
    edit('a.js', 'function a', 'function renamed'),
    edit('a.js', 'f(1', 'f(2)'),
    edit('b.ts', '= 1', '= '),
    edit('c.py', 'c():', 'c()'),
    edit('package.json', '  "b": 2\n', ''),
    write('d.go', 'package d\n\nfunc d() {\n'),
  ]);
  expect(
    results.map(({ text }) => text.split('\n').slice(1).join('\n').replace('This change left a syntax error in ', '')),
  ).toEqual([
    'a.js, line 2: unexpected token, expected ",".\n2:return f(1;',
    '',
    '',
    'b.ts, line 1: unexpected token.\n1:let b: number = ;',
    'c.py, line 1: this def lacks its colon.\n1:def c()',
    'package.json, line 2: JSON allows no comma after the last entry.\n2:"a": 1,',
    'd.go, line 3: this { is never closed.\n3:func d() {',
  ]);
  expect(project.read('b.ts')).toBe('let b: number = ;\n');
});

test.each([
  ['a.js', 'const a = 1;\nconst a = 2;', 2],
  ['a.js', 'function a() {\nexport const b = 1;\n}', 2],
  ['a.js', 'a();\n}\n', 2],
  ['a.tsx', 'let a = (\n<b><i></b>\n);', 2],
  ['a.py', 'if a:\n    b\n  c\n', 3],
  ['a.py', 'a\n    b\n', 2],
  ['a.py', 'def a():\nb\n', 1],
  ['a.py', 'a = 1\nelse:\n  b\n', 2],
  ['a.py', 'def a():\n  try:\n    b\nc\n', 2],
  ['a.py', 'a = f(1,\nb = 2\n', 1],
  ['a.py', 'a\n"""b\n', 2],
  ['a.go', 'func a() {\n\tif b {\n\t\tc()\n}\n', 2],
  ['A.java', 'class A {\n  void a() {\n    if (b) {\n      c();\n  }\n  void d() {\n  }\n}\n', 3],
  ['a.rs', 'fn a() {\n  b(1];\n}', 2],
  ['A.java', 'class A {\n  String a = "b;\n}', 2],
  ['a.c', 'int a;\n#ifdef B\nint b;\n', 2],
  ['a.cpp', 'int a;\n/* b\n', 2],
  ['a.json', '{\n"a": 1\n"b": 2}', 3],
  ['package.json', '{\n// no\n}', 2],
])('%s is broken: %j', async (name, text, line) => {
  expect(await noteFor(name, text)).toContain(`${name}, line ${line}:`);
});

test.each([
  [
    'a.js',
    '#!/usr/bin/env node\nimport a from "a" with { type: "json" };\nawait using b = /[\\p{L}--a]/v;\nimport.meta.url',
  ],
  ['a.js', "export default () => <a b={1}>it's</a>;"],
  ['a.js', '// @flow\nfunction a(b: ?string): void {}'],
  ['a.js', 'const a = b |> c(%);'],
  ['a.ts', 'import defer * as a from "a";\nclass B<const in out T> { @c accessor d = <T>e satisfies F; }'],
  ['a.ts', 'class A { constructor(@Inject(B) private b: B) {} }\nexport = A;'],
  ['a.d.ts', 'export const a: number;\ndeclare module "b" { import c from "c"; export { c }; }'],
  ['a.py', 'type A[T] = list[T]\nmatch a:\n    case {"b": 1}: pass\nc = t"{d["("]!r:\'>{w}} {{" f"{\n  e # }\n}"\n'],
  ['a.py', 'try: a\nexcept* B: c\nelse: d\nif a and \\\r\n  b:\r\n\t# )\r\n\tiffy = r"\\""\r\n'],
  ['a.go', "func a[T any]() { b := `)\n\"`; c := '}' } // ("],
  ['a.rs', "fn a<'a>(b: &'a str) { if let Some(c) = r#\"\")\"# && '}' == '\\u{7d}' {} /* /* ( */ ) */ }"],
  ['A.java', 'record A() { String b = """\n  ") \\"""\n  """; char c = \'"\'; }'],
  [
    'a.cpp',
    '#define OPEN { \\\n (\n#if A\nint a() {\n#else\nint a(b) {\n#endif\nf(R"x()")x", 1\'000, \'(\', 2\'0); }\n#if 0\n"{\n#endif',
  ],
  ['tsconfig.json', '{ "a": [1,], }'],
  ['a.json', '// Mine\n{ "a": 1, }'],
  ['a.txt', '((('],
  ['a.ts', `a = ${'['.repeat(50_000)}${']'.repeat(50_000)}`],
])('%s raises no alarm (%#)', async (name, text) => {
  expect(await noteFor(name, text)).toBeUndefined();
});

test('a new error above an old one is reported, and one that a fix uncovers is not', async () => {
  expect(await noteFor('a.py', 'a(]\nb\n  c\n', 'a()\nb\n  c\n')).toContain('line 1');
  expect(await noteFor('a.py', 'a()\nb\n  c\n', 'a(]\nb\n  c\n')).toBeUndefined();
});

test('an edit that only adds a comment above is never blamed', async () => {
  const pieces = [
    '(',
    ')',
    '{',
    '}',
    '"',
    "'",
    '\\',
    '\n',
    '  ',
    'if a:',
    'try:',
    'f"',
    '/*',
    '*/',
    'a',
    '#if A',
    '#endif',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(''));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('a.py', 'a.c', 'a.rs', 'a.go', 'a.ts'), texts, async (name, text) => {
      expect(await noteFor(name, `${name === 'a.py' ? '#' : '//'} Note\n${text}`, text)).toBeUndefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});
