import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../src/workspace/index/chunks.ts';
import { termOf, termsOf } from '../../src/workspace/index/terms.ts';
import { outlineOf } from '../../src/workspace/syntax/outline.ts';

const SOURCES = {
  'a.ts': [
    'export interface Shape {\n}\ntype Id<T> = T;\nexport const area = (s: Shape) => 1;\nexport default class Box {\n  static async *open<T>(a: T): Promise<T> {\n    if (a) {\n      call(a, () => {\n      });\n    }\n  }\n  close(\n    a: number,\n  ): void {\n  }\n}\n',
    'Shape Id area Box open close',
  ],
  'a.js': [
    "const fs = require('fs')\nasync function* walk () {\n  for (const a of b) {\n  }\n}\nBox.prototype.open = function () {\n}\n",
    'walk open',
  ],
  'a.py': ['LIMIT = 3\n@cache\nclass Box:\n    async def open(self):\n        pass\n', 'LIMIT Box open'],
  'a.go': ['package a\ntype Box struct {\n}\nfunc (b *Box) Open() {\n}\nfunc Map[T any]() {}\n', 'Box Open Map'],
  'a.rs': [
    'pub(crate) struct Bag;\nimpl<T> Show for Bag {\n    pub async fn open() {}\n}\nmacro_rules! m {}\n',
    'Bag Bag open m',
  ],
  'A.java': [
    'public final class Box {\n  public Box() {\n    int a = size(1);\n    return size(2);\n  }\n  static Map<A, B> open(int a)\n  {}\n}\n',
    'Box Box open',
  ],
  'a.c': [
    '#define MAX 3\nstruct box {\n};\nstatic char *open(int a)\n{\n  if (a) {\n  }\n}\nint\nshut(void)\n{\n}\n',
    'MAX box open shut',
  ],
  'a.cpp': [
    'namespace n {\nclass Box : Base {\n  int size() const {\n  }\n};\nvoid Box::open() {\n}\n}\n',
    'n Box size open',
  ],
};

test.each(Object.entries(SOURCES))('%s is cut at its definitions, with either line ending', (path, [text, names]) => {
  for (const source of [text, text.replaceAll('\n', '\r\n')]) {
    expect(
      chunksOf(path, source)
        .flatMap(({ name }) => name ?? [])
        .join(' '),
    ).toBe(names);
  }
});

test('chunks cover any text once, in order, with the right lines', () => {
  const lines = [...Object.values(SOURCES).flatMap(([text]) => text.split('\n')), '// note', '\r', '\u2028def a():'];
  const texts = fc.array(fc.constantFrom(...lines), { maxLength: 200, size: 'max' }).map((some) => some.join('\n'));
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(SOURCES), 'a.txt'), texts, (path, text) => {
      const chunks = chunksOf(path, text);
      const all = text.split(/(?<=\n)/);
      expect(chunks.map(({ text }) => text).join('')).toBe(text);
      expect(chunks.map(({ first, last }) => all.slice(first - 1, last).join(''))).toEqual(
        chunks.map(({ text }) => text),
      );
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('names give their parts and themselves', () => {
  expect(termsOf('parseHTTPHeaders(404)')).toEqual(
    ['parsing', 'http', 'header', 'parse_http_header', '404'].map(termOf),
  );
});

test('an outline that is too long drops its deepest entries', () => {
  const text = Array.from({ length: 3 }, (_, n) => `class C${n}:\n${'  def method(self): pass\n'.repeat(9)}`).join('');
  expect(outlineOf('a.py', text, 60)).toBe('[Outline, by line; 3 of 30 definitions:]\n1 C0\n11 C1\n21 C2');
});
